// Package orchestrator takes plans, keeps their runs moving and hands their jobs to workers.
package orchestrator

import (
	"context"
	"fmt"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
)

// Submitted is the run that a submission started or continues.
type Submitted struct {
	Run       string `json:"run"`
	Continued bool   `json:"continued"`
}

// Submit commits a plan as a run of a pool, or continues the unfinished run that asks the same.
// If the pool's workers now have another version of a tool than that run is fixed to, it is
// cancelled and a new one starts, which reuses all that the change does not touch.
func Submit(ctx context.Context, l *ledger.Ledger, pool string, p *proto.Plan) (Submitted, error) {
	identity := plan.Identity(p)
	unfinished, err := l.Unfinished(ctx, pool, identity)
	if err != nil {
		return Submitted{}, err
	}
	offers, err := l.Offers(ctx, pool)
	if err != nil {
		return Submitted{}, err
	}
	for _, run := range unfinished {
		outdated, err := outdatedTool(ctx, l.ToolsetStore, run, offers)
		if err != nil {
			return Submitted{}, err
		}
		if outdated == "" {
			return Submitted{run.ID, true}, l.Continue(ctx, run.ID, p)
		}
		why := &proto.Skip{Reason: proto.ReasonCancelled, Detail: "a new run replaced it, because " + outdated}
		if _, err := l.Stop(ctx, run.ID, ledger.RunCancelled, why); err != nil {
			return Submitted{}, err
		}
	}
	run, err := newRun(ctx, l, p)
	if err != nil {
		return Submitted{}, err
	}
	run.Identity, run.Pool = identity, pool
	return Submitted{Run: run.ID}, l.CreateRun(ctx, run)
}

func newRun(ctx context.Context, l *ledger.Ledger, p *proto.Plan) (ledger.NewRun, error) {
	times, err := l.TaskTimes(ctx, p.Name)
	if err != nil {
		return ledger.NewRun{}, err
	}
	run := ledger.NewRun{ID: ledger.NewRunID()}
	run.Plan, run.Work, run.Open = plan.Start(p, times)
	return run, results.FixBaselines(ctx, l, run.Plan)
}

// outdatedTool describes a tool of the run that the pool has only in another version, if there is one.
func outdatedTool(ctx context.Context, store ledger.ToolsetStore, run ledger.Run, offers []ledger.Offer) (string, error) {
	toolsets, err := store.Toolsets(ctx, run.ID)
	if err != nil {
		return "", err
	}
	for _, t := range toolsets {
		if m := match(t, offers); t.Probe != nil && len(m.workers) == 0 && m.other != nil {
			return fmt.Sprintf("%s changed from %s to %s", t.Spec.Arm.Name, describe(t.Probe), describe(m.other)), nil
		}
	}
	return "", nil
}

// SubmitOnce is [Submit] for a submission that may arrive again, later or at another orchestrator at the
// same moment. Under the same key it gets the first one's run, however that stands by then.
func SubmitOnce(ctx context.Context, l *ledger.Ledger, pool, key string, p *proto.Plan) (s Submitted, err error) {
	s.Run, s.Continued, err = l.Once(ctx, pool, plan.Identity(p), key, func() (string, error) {
		first, err := Submit(ctx, l, pool, p)
		return first.Run, err
	})
	return s, err
}

// RunApart drafts a run for the fleet that continues no other, and that no later submission continues.
func RunApart(ctx context.Context, l *ledger.Ledger, p *proto.Plan) (ledger.NewRun, error) {
	run, err := newRun(ctx, l, p)
	run.Identity = run.ID
	return run, err
}
