package orchestrator

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/proto"
)

// upgradeSteps brings the steps of a toolset that an earlier Assay planned to this one's versions, in the ledger and in t.
// Those that a model drives stay as they are: their outcomes must remain reusable, so no other version may give them.
func (d *Dispatcher) upgradeSteps(ctx context.Context, run string, t ledger.Toolset) error {
	for i, step := range t.Steps {
		own := ledger.Step{Name: step.Name, Version: proto.OwnVersions.Of(step.Name, t.Spec.Arm.GetKind())}
		if step.Version >= own.Version || t.Spec.Paid() {
			continue
		}
		unfinished, err := d.Ledger.UpgradeStep(ctx, run, t.Digest, own)
		if err != nil {
			return err
		}
		t.Steps[i] = own
		if unfinished > 0 {
			d.Log.Warn("an earlier assay planned these jobs; this one answers them, and no later run reuses their outcomes",
				zap.String("run", run), zap.String("step", step.Name), zap.Int("jobs", unfinished))
		}
	}
	return nil
}

// matchVersions is [match] among the workers that have the toolset's steps in the versions that its jobs were planned for.
func (d *Dispatcher) matchVersions(t ledger.Toolset, offers []ledger.Offer) matched {
	var able []ledger.Offer
	refusals, refusal := 0, ""
	for _, o := range offers {
		worker := d.chooser.workers[o.Worker]
		if o.Toolset != t.Digest || worker == nil {
			continue
		}
		if why := otherVersion(worker.Worker, t); why != "" {
			refusals, refusal = refusals+1, why
		} else {
			able = append(able, o)
		}
	}
	m := match(t, able)
	m.answers, m.refusal = m.answers+refusals, refusal
	return m
}

// otherVersion says which of a toolset's steps a worker has in another version, if any.
func otherVersion(w ledger.Worker, t ledger.Toolset) string {
	for _, step := range t.Steps {
		if has := w.Versions.Of(step.Name, t.Spec.Arm.GetKind()); has != step.Version {
			return fmt.Sprintf("the jobs need version %d of the step %s, and worker %s on %s has version %d; "+
				"run one version of assay everywhere",
				step.Version, step.Name, w.ID, w.Host, has)
		}
	}
	return ""
}
