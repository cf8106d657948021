package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/proto"
)

// Dispatcher moves the runs of one pool forward. It keeps no state that matters: any dispatcher can
// take over from the ledger at any moment. Only the holder of the pool's lead may run one.
type Dispatcher struct {
	Ledger *ledger.Ledger
	Queue  *queue.Queue
	Log    *zap.Logger
	Pool   string
	// Lease is how long the pool's workers hold jobs without renewing; [ledger.DefaultLease] if zero.
	Lease time.Duration
	// Patience is how long jobs wait for a worker that can run them before they are skipped.
	// At zero they are skipped as soon as every worker has said that it cannot.
	Patience time.Duration
	// Finished, if set, is told of each run that this dispatcher marks done, or pauses for its budget.
	Finished func(run string)

	runs    []*activeRun
	chooser chooser
	// surveyed is when runs and workers were last read, and healthy since when the ledger has answered.
	surveyed, healthy time.Time
}

// activeRun is a run with the workers that can take each of its toolsets.
type activeRun struct {
	ledger.Run
	takers map[string][]string
	// timed are the toolsets whose jobs must each have a worker to themselves.
	timed map[string]bool
	// unsettled says that a toolset with jobs has no worker, which a new probe may change at any moment.
	unsettled bool
	// probing says that no worker has yet answered for one of its toolsets. The run then waits,
	// or its other arms would be many tasks ahead by the time that one starts.
	probing bool
	// admitted says that no job was left to admit. Until the next survey, only the end of a needed job changes that.
	admitted bool
	// agents are the toolsets that a model drives, and spent says that the budget for them is.
	agents []string
	spent  bool
}

const (
	pollEvery   = 200 * time.Millisecond
	passTimeout = 2 * time.Minute
)

// Run dispatches until ctx ends or the lead is lost. It outlasts outages of Postgres and NATS.
func (d *Dispatcher) Run(ctx context.Context, lead *ledger.Lead) error {
	d.Lease = cmp.Or(d.Lease, ledger.DefaultLease)
	if d.healthy.IsZero() {
		// It knows of no outage, and a worker that came through one needs far less than a lease to renew.
		d.healthy = time.Now().Add(-d.Lease / 2)
	}
	wake, stop, err := d.Queue.Signals(queue.Orchestrators, d.Pool)
	if err != nil {
		return err
	}
	defer stop()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for failing := false; ; {
		again, err := d.pass(ctx, lead)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, ErrLeadLost):
			d.healthy = time.Now()
			return err
		case err != nil:
			if !failing {
				d.Log.Warn("dispatching failed; trying again", zap.Error(err))
			}
			d.healthy, d.surveyed = time.Now(), time.Time{}
		}
		if failing = err != nil; again && !failing {
			continue
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-poll.C:
		}
	}
}

// ErrLeadLost ends a dispatcher whose connection to Postgres broke. Win the lead again and run another.
var ErrLeadLost = errors.New("lost the lead")

// Serve runs the dispatcher whenever it can win the pool's lead, until ctx ends. It starts with the
// lead given, if any, and releases it.
func (d *Dispatcher) Serve(ctx context.Context, lead *ledger.Lead) {
	for ctx.Err() == nil {
		if lead != nil {
			if err := d.Run(ctx, lead); err != nil {
				d.Log.Warn("dispatching stopped; waiting for the lead", zap.Error(err))
			}
			lead.Release()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		var err error
		if lead, err = d.Ledger.TryLead(ctx, d.Pool); err != nil {
			d.healthy = time.Now()
		}
	}
	if lead != nil {
		lead.Release()
	}
}

// pass does all that is due, and reports whether more may be.
func (d *Dispatcher) pass(ctx context.Context, lead *ledger.Lead) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	if d.surveyDue() {
		if err := lead.Check(ctx); err != nil {
			return false, fmt.Errorf("%w: %w", ErrLeadLost, err)
		}
		if err := errors.Join(d.recover(ctx), d.survey(ctx)); err != nil {
			return false, err
		}
	}
	for _, run := range d.runs {
		moved, err := d.admit(ctx, run)
		if err != nil {
			return false, err
		}
		again = again || moved
	}
	busy, err := d.dispatch(ctx)
	if err != nil {
		return false, err
	}
	for _, run := range d.runs {
		moved, err := d.advance(ctx, run, busy[run.ID])
		if err != nil {
			return false, err
		}
		if moved {
			again, d.surveyed = true, time.Time{}
		}
	}
	return again, nil
}

func (d *Dispatcher) admit(ctx context.Context, run *activeRun) (moved bool, err error) {
	if run.admitted {
		if ended, err := d.Ledger.Announce(ctx, run.ID); err != nil || !ended {
			return false, err
		}
	}
	moved, err = d.Ledger.Admit(ctx, run.ID)
	run.admitted = !moved
	return moved, err
}

// surveyDue spares a busy dispatcher the survey, and lets one that waits for a run or a probe see it at once.
func (d *Dispatcher) surveyDue() bool {
	for _, run := range d.runs {
		if run.unsettled {
			return true
		}
	}
	return len(d.runs) == 0 || time.Since(d.surveyed) >= pollEvery/2
}

// recover takes back the jobs of dead workers and those whose tickets never arrived, and takes out failing workers.
func (d *Dispatcher) recover(ctx context.Context) error {
	// What kept this dispatcher from Postgres may have kept the workers from renewing.
	if time.Since(d.healthy) > d.Lease {
		n, err := d.Ledger.Reclaim(ctx, d.Pool, d.Lease)
		if err != nil {
			return err
		}
		if n > 0 {
			d.Log.Warn("took back the jobs of a worker whose lease ran out", zap.Int("jobs", n))
		}
	}
	outs, err := d.Ledger.TakeOutFailing(ctx, d.Pool)
	if err != nil {
		return err
	}
	for _, out := range outs {
		d.Log.Warn("took a failing worker out", zap.String("worker", out.Worker), zap.String("cause", out.Detail))
	}
	return d.Ledger.Requeue(ctx, d.Pool, d.Lease/3)
}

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
	d.runs, d.surveyed = nil, time.Now()
	for _, r := range runs {
		run := &activeRun{Run: r, takers: map[string][]string{}, timed: map[string]bool{}}
		toolsets, err := d.Ledger.Toolsets(ctx, run.ID)
		if err != nil {
			return err
		}
		noted, err := d.Ledger.Unserved(ctx, run.ID)
		if err != nil {
			return err
		}
		for _, t := range toolsets {
			m := match(t, offers)
			if err := d.serve(ctx, run, t, m, len(workers)); err != nil {
				return err
			}
			if cause := d.whyWaiting(t, m); cause != noted[t.Digest] {
				if err := d.Ledger.NoteUnserved(ctx, run.ID, t.Digest, cause); err != nil {
					return err
				}
			}
			run.timed[t.Digest] = t.Spec.Alone()
			if t.Spec.Arm.GetAgent() != nil {
				run.agents = append(run.agents, t.Digest)
			}
		}
		if err := d.holdBackIfSpent(ctx, run, toolsets); err != nil {
			return err
		}
		d.runs = append(d.runs, run)
	}
	return nil
}

func (d *Dispatcher) serve(ctx context.Context, run *activeRun, t ledger.Toolset, m matched, workers int) error {
	if len(m.workers) > 0 {
		run.takers[t.Digest] = d.chooser.trusted(m.workers)
		if t.Probe == nil || t.Unserved > d.Lease {
			return d.Ledger.Pin(ctx, run.ID, t.Digest, m.probe)
		}
		return nil
	}
	if !t.Wanted {
		return nil
	}
	run.unsettled = true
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
