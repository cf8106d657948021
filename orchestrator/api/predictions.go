package api

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/proto"
	"assay/results"
	"assay/suites"
)

// PredictionRequest picks one rollout of one arm. Suite and Arm may be left out where there is only one.
type PredictionRequest struct {
	RunRef
	Suite   string `json:"suite"`
	Arm     string `json:"arm"`
	Rollout int    `json:"rollout"`
}

// Predicted are a run's edits as SWE-bench's harness takes them.
type Predicted struct {
	Predictions []results.Prediction `json:"predictions"`
	// Absent counts the tasks without an edit, and Garbled lists those whose patch is stored only in a form that is not UTF-8.
	// Each byte to blame is written as a lone surrogate, as Python writes it.
	Absent  int      `json:"absent"`
	Garbled []string `json:"garbled,omitempty"`
}

// Predictions reads a run's edits.
var Predictions = define("GET /runs/{run}/predictions", "Read one rollout's edits as SWE-bench predictions", ofRun(predict))

func predict(ctx context.Context, s *Service, run ledger.Run, in PredictionRequest) (out Predicted, err error) {
	p, err := s.Ledger.Plan(ctx, run.ID)
	if err != nil {
		return out, err
	}
	var names, arms []string
	for _, s := range p.Suites {
		if suites.Named(s.Suite).Edits {
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 {
		return out, fault.Inputf("run %s has no loop suite, so it has no edits to predict with", run.ID)
	}
	in.Suite, err = pickOne("suite", in.Suite, names)
	if err != nil {
		return out, err
	}
	n := slices.IndexFunc(p.Suites, func(s *proto.Suite) bool { return s.Name == in.Suite })
	for _, arm := range p.Suites[n].Arms {
		arms = append(arms, arm.Name)
	}
	in.Arm, err = pickOne("arm", in.Arm, arms)
	if err != nil {
		return out, err
	}
	if most := int(p.Suites[n].Rollouts); in.Rollout < 1 || in.Rollout > most {
		return out, fault.Inputf("--rollout must be from 1 to %d, not %d", most, in.Rollout)
	}
	out.Predictions = []results.Prediction{}
	out.Absent, err = results.EachPrediction(ctx, s.Ledger, run, n, in.Arm, in.Rollout, func(p results.Prediction) error {
		out.Predictions = append(out.Predictions, p)
		if !utf8.ValidString(p.Patch) {
			out.Garbled = append(out.Garbled, p.Instance)
		}
		return nil
	})
	return out, err
}

// pickOne returns the name that a flag gives, or the only one.
func pickOne(flag, given string, names []string) (string, error) {
	switch {
	case given == "" && len(names) == 1:
		return names[0], nil
	case given == "":
		return "", fault.Inputf("predictions are of one %s; choose with --%[1]s from %s", flag, strings.Join(names, ", "))
	case !slices.Contains(names, given):
		return "", fault.Inputf("no %s %q makes edits in this run; %s", flag, given, strict.Suggest(given, names))
	}
	return given, nil
}
