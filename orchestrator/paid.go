package orchestrator

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
)

// delayPaidIfSpent keeps a run's paid jobs from starting once its budget is spent. Its other jobs go on.
// This only spares workers the trouble: it is the gateway that enforces the budget.
func (d *Dispatcher) delayPaidIfSpent(ctx context.Context, run *activeRun, toolsets []ledger.Toolset) error {
	account, err := d.Ledger.Account(ctx, run.ID)
	if err != nil {
		return err
	}
	run.spent = account.Empty()
	for _, t := range toolsets {
		if run.spent && t.Spec.Paid() {
			delete(run.takers, t.Digest)
		}
	}
	return nil
}

// delayBaselines keeps each paid baseline from starting until one of its treatments is known to start,
// and pauses the run if none of them can: the baseline would then have nothing to be compared with.
func (d *Dispatcher) delayBaselines(ctx context.Context, run *activeRun, toolsets []ledger.Toolset) error {
	if d.compared[run.ID] {
		return nil
	}
	p, err := d.Ledger.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	starts, err := d.Ledger.ArmStarts(ctx, run.ID)
	if err != nil {
		return err
	}
	var delayed, awaited []string
	settled := true
	for n, suite := range p.Suites {
		if len(suite.Arms) < 2 || len(suite.Agents()) == 0 {
			continue
		}
		for _, group := range Groups(suite) {
			c := comparisonOf(group, n, starts, toolsets)
			settled = settled && c.proven
			switch {
			case c.proven || len(c.unpaid) == 0:
			case len(c.awaited) > 0:
				delayed = append(delayed, c.unpaid...)
				awaited = append(awaited, c.awaited...)
			case c.failure != "":
				return d.pauseForTreatment(ctx, run, group.NoTreatment(suite, c.failure))
			}
		}
	}
	for _, digest := range delayed {
		if !slices.Contains(awaited, digest) { // one suite's baseline may be what another waits for
			delete(run.takers, digest)
		}
	}
	if settled {
		d.compared[run.ID] = true
	}
	return nil
}

// Group is a baseline with the arms that it is paid for the sake of.
type Group struct {
	Baseline   *proto.Arm
	Treatments []*proto.Arm
}

// Groups returns a suite's baselines. Another agent's baseline is compared with the first arm, but is no treatment.
// A first arm without any of its own has all the others'.
func Groups(s *proto.Suite) (groups []Group) {
	baselines := make([]int, len(s.Arms))
	for i := range s.Arms {
		baselines[i] = s.BaselineOf(i)
	}
	own := map[int][]*proto.Arm{}
	var all []*proto.Arm
	for i, arm := range s.Arms {
		if !slices.Contains(baselines, i) {
			own[baselines[i]], all = append(own[baselines[i]], arm), append(all, arm)
		}
	}
	if own[0] == nil {
		own[0] = all
	}
	for i, arm := range s.Arms {
		if own[i] != nil {
			groups = append(groups, Group{arm, own[i]})
		}
	}
	return groups
}

// comparison is how a baseline and its treatments stand.
type comparison struct {
	// unpaid are the toolsets of the baseline's paid jobs that are left, and awaited those of the other arms' jobs.
	unpaid, awaited []string
	// proven says that another arm has started, or has nothing that could fail to.
	proven  bool
	failure string
}

func comparisonOf(g Group, n int, starts []ledger.ArmStart, toolsets []ledger.Toolset) (c comparison) {
	for _, s := range starts {
		switch {
		case s.Suite != n:
		case s.Arm == g.Baseline.Name:
			if s.Paid && s.Left {
				c.unpaid = append(c.unpaid, s.Toolset)
			}
		case !slices.ContainsFunc(g.Treatments, func(arm *proto.Arm) bool { return arm.Name == s.Arm }):
		case s.Started || slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Digest == s.Toolset && isSure(t) }):
			c.proven = true
		case s.Left:
			c.awaited = append(c.awaited, s.Toolset)
		case s.Failure != "":
			c.failure = s.Arm + ": " + s.Failure
		}
	}
	return c
}

// isSure reports whether a worker has the toolset, and a probe shows all that it needs.
func isSure(t ledger.Toolset) bool {
	arm := t.Spec.Arm
	return t.Probe != nil && arm.Run == nil && len(arm.Index) == 0 && len(arm.Agent.GetMcpServers()) == 0
}

func (d *Dispatcher) pauseForTreatment(ctx context.Context, run *activeRun, detail string) error {
	clear(run.takers)
	why := &proto.Skip{Reason: proto.ReasonNoTreatment, Detail: detail}
	stopped, err := d.Ledger.Stop(ctx, run.ID, ledger.RunPaused, why)
	if stopped && d.Finished != nil {
		d.Finished(run.ID)
	}
	return err
}

// NoTreatment says why the group's baseline is not run.
func (g Group) NoTreatment(suite *proto.Suite, failure string) string {
	return fmt.Sprintf("in %s, no treatment of the baseline %s can start, so it is not paid for (%.600s); correct that, or run %[2]s alone",
		suite.Name, g.Baseline.Name, failure)
}
