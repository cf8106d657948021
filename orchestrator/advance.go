package orchestrator

import (
	"context"
	"slices"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
)

// advance grows a run's open suites, finishes it or pauses it for its budget, when that is due, and reports whether it did.
func (d *Dispatcher) advance(ctx context.Context, run *activeRun, busy bool) (bool, error) {
	suites, err := d.Ledger.SuitesToGrow(ctx, run.ID)
	if err != nil {
		return false, err
	}
	if len(suites) > 0 {
		return d.grow(ctx, run.Run, suites)
	}
	if busy {
		return false, nil
	}
	finished, err := d.Ledger.Finish(ctx, run.ID)
	if err == nil && !finished && run.spent {
		finished, err = d.Ledger.PauseIfSpent(ctx, run.ID)
	}
	if finished && d.Finished != nil {
		d.Finished(run.ID)
	}
	return finished, err
}

// grow grows, or looks at, the first of the suites that waits for no other, and reports whether there is one.
func (d *Dispatcher) grow(ctx context.Context, run ledger.Run, suites []int) (bool, error) {
	p, err := d.Ledger.Plan(ctx, run.ID)
	if err != nil {
		return false, err
	}
	suites = slices.DeleteFunc(suites, func(n int) bool { return plan.Waits(p, n) })
	if len(suites) == 0 {
		return false, nil
	}
	suite := suites[0]
	if p.Suites[suite].Stopping != nil {
		return d.look(ctx, run, p, suite)
	}
	var tasks []*ledger.Task
	err = d.Ledger.EachTask(ctx, run.ID, func(t *ledger.Task) error {
		if t.Suite != suite {
			t = &ledger.Task{N: t.N, Suite: t.Suite} // only its number matters
		}
		tasks = append(tasks, t)
		return nil
	})
	if err != nil {
		return false, err
	}
	work, more := plan.Grow(p, suite, tasks)
	return true, d.Ledger.Grow(ctx, run.ID, suite, p, work, more)
}

// look takes a suite's next look, and reports whether it was still due.
func (d *Dispatcher) look(ctx context.Context, run ledger.Run, p *proto.Plan, suite int) (bool, error) {
	look, err := results.TakeLook(ctx, d.Ledger, run, p, suite)
	if look == nil || err != nil {
		return false, err
	}
	return true, d.Ledger.StoreLook(ctx, run.ID, suite, len(p.Suites[suite].Stopping.Taken()), look)
}
