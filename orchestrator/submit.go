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
	return submit(ctx, l, l, pool, plan.Identity(p), p)
}

// submit does all through tx, but for reading the scorecards of baselines.
func submit(ctx context.Context, l, tx *ledger.Ledger, pool, identity string, p *proto.Plan) (Submitted, error) {
	unfinished, err := tx.Unfinished(ctx, pool, identity)
	if err != nil {
		return Submitted{}, err
	}
	offers, err := tx.Offers(ctx, pool)
	if err != nil {
		return Submitted{}, err
	}
	for _, run := range unfinished {
		outdated, err := outdatedTool(ctx, tx.ToolsetStore, run, offers)
		if err != nil {
			return Submitted{}, err
		}
		if outdated == "" {
			return Submitted{run.ID, true}, tx.Continue(ctx, run.ID, p)
		}
		why := &proto.Skip{Reason: proto.ReasonCancelled, Detail: "a new run replaced it, because " + outdated}
		if _, err := tx.Stop(ctx, run.ID, ledger.RunCancelled, why); err != nil {
			return Submitted{}, err
		}
	}
	run, err := newRun(ctx, l, tx.Reader, p)
	if err != nil {
		return Submitted{}, err
	}
	run.Identity, run.Pool, run.Work.Pins = identity, pool, pins(offers)
	return Submitted{Run: run.ID}, tx.CreateRun(ctx, run)
}

func newRun(ctx context.Context, l *ledger.Ledger, earlier ledger.Reader, p *proto.Plan) (ledger.NewRun, error) {
	times, err := earlier.TaskTimes(ctx, p.Name)
	if err != nil {
		return ledger.NewRun{}, err
	}
	run := ledger.NewRun{ID: ledger.NewRunID()}
	run.Plan, run.Work, run.Open = plan.Start(p, times)
	return run, results.FixBaselines(ctx, l, run.Plan)
}

// pins returns, by digest, what the dispatcher would fix the toolsets to that workers have looked for.
// Among workers of several versions that depends on the run's steps, and is left to the dispatcher.
func pins(offers []ledger.Offer) map[string]*proto.Probe {
	byToolset := map[string][]ledger.Offer{}
	for _, o := range offers {
		if !o.Current {
			return nil
		}
		byToolset[o.Toolset] = append(byToolset[o.Toolset], o)
	}
	probes := map[string]*proto.Probe{}
	for digest, own := range byToolset {
		probes[digest] = match(ledger.Toolset{Digest: digest}, own).probe
	}
	return probes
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
// It calls wake once a dispatcher can see the run.
func SubmitOnce(ctx context.Context, l *ledger.Ledger, pool, key string, p *proto.Plan, wake func()) (s Submitted, err error) {
	identity := plan.Identity(p)
	s.Run, s.Continued, err = l.Once(ctx, pool, identity, key, func(tx *ledger.Ledger) (string, error) {
		first, err := submit(ctx, l, tx, pool, identity, p)
		return first.Run, err
	}, wake)
	return s, err
}

// RunApart drafts a run for the fleet that continues no other, and that no later submission continues.
func RunApart(ctx context.Context, l *ledger.Ledger, p *proto.Plan) (ledger.NewRun, error) {
	run, err := newRun(ctx, l, l.Reader, p)
	run.Identity = run.ID
	return run, err
}
