package orchestrator

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
)

// dispatch fills the workers' windows, and returns how many jobs each run has with workers.
func (d *Dispatcher) dispatch(ctx context.Context) (map[string]int, error) {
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
	runOf := map[int64]*activeRun{}
	ready := func(run *activeRun, toolsets []string, limit int) (jobs []ledger.Candidate, err error) {
		if !d.Queue.Connected() { // publishing would only delay the round
			return nil, nil
		}
		err = d.isolate(ctx, run, "choosing jobs", func() (err error) {
			jobs, err = d.ready(ctx, run, toolsets, limit)
			return err
		})
		for i, j := range jobs {
			jobs[i].Alone, runOf[j.ID] = j.Alone || run.timed[j.Toolset], run
		}
		return jobs, err
	}
	assignments, out, err := d.chooser.choose(d.runs, loads, time.Now(), ready)
	if err != nil || len(assignments) == 0 {
		return out, err
	}
	chosen := len(assignments)
	assignments, err = d.assign(ctx, assignments, runOf)
	if err != nil {
		return nil, err
	}
	if len(assignments) < chosen { // their slots are still free, and no worker will say so
		if len(d.failures) == 0 { // a survey would put a failing run first in line again
			d.surveyed = time.Time{}
		}
		d.Queue.Signal(queue.Orchestrators, d.Pool)
	}
	letters := make([]queue.Letter, len(assignments))
	for i, a := range assignments {
		letters[i] = queue.Letter{Worker: a.Worker, Job: a.Job}
	}
	if err := d.Queue.Publish(ctx, letters); err != nil {
		d.Log.Warn("publishing failed; the jobs will be published again", zap.Error(err))
	}
	return out, nil
}

// assign gives jobs tickets for their workers: in one statement, or run by run once that has failed, to tell whose jobs are the cause.
func (d *Dispatcher) assign(ctx context.Context, all []ledger.Assignment, runOf map[int64]*activeRun) ([]ledger.Assignment, error) {
	if len(d.failures) == 0 {
		if queued, err := d.Ledger.Assign(ctx, all); err == nil || ledger.Outage(err) {
			return queued, err
		}
	}
	var queued []ledger.Assignment
	for _, run := range d.runs {
		own := slices.DeleteFunc(slices.Clone(all), func(a ledger.Assignment) bool { return runOf[a.Job] != run })
		if len(own) == 0 {
			continue
		}
		err := d.isolate(ctx, run, "handing out jobs", func() error {
			more, err := d.Ledger.Assign(ctx, own)
			if err == nil {
				queued = append(queued, more...)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return queued, nil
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
