package results

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"assay/corpus/swebench"
	"assay/internal/ledger"
	"assay/proto"
)

// Prediction is an edit as SWE-bench's harness takes it.
type Prediction struct {
	Instance string `json:"instance_id"`
	Model    string `json:"model_name_or_path"`
	Patch    string `json:"model_patch"`
}

// exactPrediction is a [Prediction] that keeps the bytes of a patch which is not UTF-8.
type exactPrediction struct {
	Instance swebench.Text `json:"instance_id"`
	Model    swebench.Text `json:"model_name_or_path"`
	Patch    swebench.Text `json:"model_patch"`
}

// MarshalJSON writes a byte that is not UTF-8 as Python does.
func (p Prediction) MarshalJSON() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(exactPrediction{swebench.Text(p.Instance), swebench.Text(p.Model), swebench.Text(p.Patch)})
	return line.Bytes(), err
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Prediction) UnmarshalJSON(data []byte) error {
	var exact exactPrediction
	err := json.Unmarshal(data, &exact)
	*p = Prediction{string(exact.Instance), string(exact.Model), string(exact.Patch)}
	return err
}

// EachPrediction calls fn with the edits of one rollout of an arm, in the order of their tasks' ids,
// whether or not they were graded. It returns how many tasks have none.
func EachPrediction(
	ctx context.Context, l *ledger.Ledger, run ledger.Run, suite int, arm string, rollout int, fn func(Prediction) error,
) (absent int, err error) {
	patches := map[string]string{}
	err = l.EachTask(ctx, run.ID, func(task *ledger.Task) error {
		for _, job := range task.Jobs {
			kept := job.Outcome.GetArtifacts()
			patch := cmp.Or(kept[proto.ArtifactPortablePatch], kept[proto.ArtifactPatch])
			switch {
			case task.Suite != suite || job.Step != proto.StepEdit || job.Arm != arm || job.Rollout != rollout:
			// Another harness's results have verdicts but no edits, which is not the same as empty ones.
			case job.Outcome.GetClass() == proto.Class_CLASS_SCORED && (patch != "" || job.Outcome.Edit != nil):
				patches[task.Task.Id] = patch
			default:
				absent++
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	if run.Rehearsal {
		arm += "-rehearsal"
	}
	for _, task := range slices.Sorted(maps.Keys(patches)) {
		var patch []byte
		if blob := patches[task]; blob != "" {
			patch, err = l.Blob(ctx, blob)
			if err != nil {
				return 0, err
			}
		}
		if err := fn(Prediction{task, arm, string(patch)}); err != nil {
			return 0, err
		}
	}
	return absent, nil
}
