package orchestrator

import (
	"context"
	"slices"

	"assay/internal/ledger"
)

// delayPaidIfSpent keeps a run's paid jobs from starting once its budget is spent. Its other jobs go on.
// This only spares workers the trouble: it is the gateway that enforces the budget.
func (d *Dispatcher) delayPaidIfSpent(ctx context.Context, run *activeRun, toolsets []ledger.Toolset) error {
	if !slices.ContainsFunc(toolsets, func(t ledger.Toolset) bool { return t.Spec.Paid() }) {
		return nil
	}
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

// ready returns a run's next jobs. Rollouts that were begun come first, so that a budget pays for finished rollouts.
func (d *Dispatcher) ready(ctx context.Context, run *activeRun, toolsets []string, limit int) ([]ledger.Candidate, error) {
	jobs, err := d.nextInLine(ctx, run, toolsets, limit)
	agents := slices.DeleteFunc(slices.Clone(toolsets), func(digest string) bool { return !slices.Contains(run.agents, digest) })
	if err != nil || len(jobs) == 0 || len(agents) == 0 {
		return jobs, err
	}
	begun, err := d.Ledger.Begun(ctx, run.ID, agents, limit)
	return append(begun, slices.DeleteFunc(jobs, func(j ledger.Candidate) bool {
		return slices.ContainsFunc(begun, func(b ledger.Candidate) bool { return b.ID == j.ID })
	})...), err
}
