package orchestrator

import (
	"context"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/proto"
)

// dispatch fills the workers' windows, and returns which runs have jobs with a worker.
func (d *Dispatcher) dispatch(ctx context.Context) (busy map[string]bool, err error) {
	if len(d.runs) == 0 {
		return nil, nil
	}
	loads, err := d.Ledger.Loads(ctx, d.Pool)
	if err != nil {
		return nil, err
	}
	for i, l := range loads {
		for _, run := range d.runs {
			loads[i].Alone = loads[i].Alone || run.timed[l.Toolset]
		}
	}
	assignments, busy, err := d.chooser.choose(d.runs, loads, time.Now(), func(run *activeRun, toolsets []string, limit int) ([]ledger.Candidate, error) {
		if !d.Queue.Connected() { // publishing would only hold up the pass
			return nil, nil
		}
		jobs, err := d.ready(ctx, run, toolsets, limit)
		for i, j := range jobs {
			jobs[i].Alone = j.Alone || run.timed[j.Toolset]
		}
		return jobs, err
	})
	if err != nil || len(assignments) == 0 {
		return busy, err
	}
	chosen := len(assignments)
	if assignments, err = d.Ledger.Assign(ctx, assignments); err != nil {
		return nil, err
	} else if len(assignments) < chosen { // their slots are still free, and no worker will say so
		d.surveyed = time.Time{}
		d.Queue.Signal(queue.Orchestrators, d.Pool)
	}
	letters := make([]queue.Letter, len(assignments))
	for i, a := range assignments {
		letters[i] = queue.Letter{Worker: a.Worker, Ticket: &proto.Ticket{Job: a.Job, Dispatch: a.Dispatch}}
	}
	if err := d.Queue.Publish(ctx, letters); err != nil {
		d.Log.Warn("publishing failed; the jobs will be published again", zap.Error(err))
	}
	return busy, nil
}

// nextInLine reads on from where the line last began: until Postgres vacuums, the jobs that have left it
// are still in the index, and walking past them each time is quadratic. One that comes back is seen after the next survey.
func (d *Dispatcher) nextInLine(ctx context.Context, run *activeRun, toolsets []string, limit int) ([]ledger.Candidate, error) {
	from := run.heads[toolsets[0]]
	for _, digest := range toolsets {
		from = min(from, run.heads[digest])
	}
	jobs, err := d.Ledger.Ready(ctx, run.ID, toolsets, from, limit)
	if len(jobs) > 0 {
		for _, digest := range toolsets {
			run.heads[digest] = jobs[0].ID
		}
	}
	return jobs, err
}
