package orchestrator

import (
	"context"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/proto"
)

// survey reads the active runs and the workers, fixes tool versions, and skips what nobody can run.
func (d *Dispatcher) survey(ctx context.Context) error {
	runs, err := d.Ledger.ActiveRuns(ctx, d.Pool)
	if err != nil {
		return err
	}
	workers, err := d.Ledger.Workers(ctx, d.Pool)
	if err != nil {
		return err
	}
	offers, err := d.Ledger.Offers(ctx, d.Pool)
	if err != nil {
		return err
	}
	if err := d.chooser.setWorkers(workers, func(id string) ([]string, error) { return d.Ledger.WorkerRepos(ctx, id) }); err != nil {
		return err
	}
	maps.DeleteFunc(d.failures, func(step runStep, _ *failure) bool {
		return !slices.ContainsFunc(runs, func(r ledger.Run) bool { return r.ID == step.run })
	})
	d.runs, d.surveyed = nil, time.Now()
	for _, r := range runs {
		run := &activeRun{Run: r, takers: map[string][]string{}, timed: map[string]bool{}, heads: map[string]int64{}}
		if err := d.isolate(ctx, run, "matching its tools", func() error { return d.surveyRun(ctx, run, offers) }); err != nil {
			return err
		}
		d.runs = append(d.runs, run)
	}
	d.surveyTook = time.Since(d.surveyed)
	return nil
}

func (d *Dispatcher) surveyRun(ctx context.Context, run *activeRun, offers []ledger.Offer) error {
	toolsets, err := d.Ledger.Toolsets(ctx, run.ID)
	if err != nil {
		return err
	}
	run.admitted = !slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.New })
	for _, t := range toolsets {
		if err := d.upgradeSteps(ctx, run.ID, t); err != nil {
			return err
		}
		m := d.matchVersions(t, offers)
		if err := d.serve(ctx, run, t, m); err != nil {
			return err
		}
		if cause := d.whyWaiting(t, m); cause != t.Noted {
			if err := d.Ledger.NoteUnserved(ctx, run.ID, t.Digest, cause); err != nil {
				return err
			}
		}
		run.timed[t.Digest] = t.Spec.Alone()
		if t.Spec.Arm.GetAgent() != nil {
			run.agents = append(run.agents, t.Digest)
		}
	}
	if !slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Spec.Paid() }) {
		return nil
	}
	if err := d.delayPaidIfSpent(ctx, run, toolsets); err != nil {
		return err
	}
	return d.delayBaselines(ctx, run, toolsets)
}

func (d *Dispatcher) serve(ctx context.Context, run *activeRun, t ledger.Toolset, m matched) error {
	if len(m.workers) > 0 {
		run.takers[t.Digest] = d.chooser.trusted(m.workers)
		if t.Probe == nil || t.Probe.Endpoint != m.probe.Endpoint || t.Unserved > d.Lease {
			return d.Ledger.Pin(ctx, run.ID, t.Digest, m.probe)
		}
		return nil
	}
	if !t.Wanted {
		return nil
	}
	run.unsettled = true
	workers := len(d.chooser.workers)
	// A worker that has not answered may be building an image or running a long setup.
	if m.answers < workers {
		run.probing = run.probing || m.answers == 0
		d.Queue.Signal(queue.Workers, d.Pool)
		return nil
	}
	if waited := min(t.Unserved, time.Since(d.healthy)); waited < d.Patience || (d.Patience == 0 && workers == 0) {
		return nil
	}
	why := m.whyUnserved(t.Spec.Arm.Name)
	d.Log.Info("skipping jobs that no worker can run", zap.String("run", run.ID), zap.String("cause", why.Detail))
	return d.Ledger.SkipToolset(ctx, run.ID, t.Digest, why)
}

// whyWaiting says why no worker takes a toolset's jobs. It is empty if one does, or has yet to say.
func (d *Dispatcher) whyWaiting(t ledger.Toolset, m matched) (cause string) {
	switch {
	case !t.Wanted, d.Patience == 0: // without patience, jobs are skipped and do not wait
	case len(m.workers) > 0:
		cause = d.chooser.whyAllRest(m.workers)
	case len(d.chooser.workers) == 0:
		cause = "no worker is running"
	case m.answers >= len(d.chooser.workers):
		cause = m.whyUnserved(t.Spec.Arm.Name).Detail
	}
	return proto.Text(cause)
}
