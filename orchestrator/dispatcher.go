package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/retry"
)

// Dispatcher moves the runs of one pool forward. It keeps no state that matters: any dispatcher can
// take over from the ledger at any moment. Only the holder of the pool's lead may run one.
type Dispatcher struct {
	Ledger *ledger.Ledger
	Queue  *queue.Queue
	Log    *zap.Logger
	Pool   string
	// Lease is how long the pool's workers keep jobs without renewing; [ledger.DefaultLease] if zero.
	Lease time.Duration
	// Patience is how long jobs wait for a worker that can run them before they are skipped.
	// At zero they are skipped as soon as every worker has said that it cannot.
	Patience time.Duration
	// Finished, if set, is told of each run that this dispatcher marks done, or pauses.
	Finished func(run string)

	runs    []*activeRun
	chooser chooser
	// failures are the steps that keep failing for one run.
	failures map[runStep]*failure
	// surveyed is when runs and workers were last read, and healthy since when the ledger has answered.
	surveyed, healthy time.Time
	// recovered is when it last checked its lead and took back jobs. Each poll does that, so that a new run need not wait for it.
	recovered time.Time
	// surveyTook is how long the last survey was, which grows with a run.
	surveyTook time.Duration
	// compared are the runs whose baselines are not to be delayed.
	compared map[string]bool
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
	// heads are where each toolset's line began when it was last read.
	heads map[string]int64
	// agents are the toolsets that a model drives, and spent says that the budget for them is.
	agents []string
	spent  bool
	// failed says that a step has failed for it, so that it is left alone until the next survey.
	failed bool
}

const (
	pollEvery    = 200 * time.Millisecond
	roundTimeout = 2 * time.Minute
)

// Run dispatches until ctx ends or the lead is lost. It outlasts outages of Postgres and NATS.
func (d *Dispatcher) Run(ctx context.Context, lead *ledger.Lead) error {
	d.Ledger, d.Lease = d.Ledger.Reserved(), cmp.Or(d.Lease, ledger.DefaultLease)
	d.failures, d.compared = map[runStep]*failure{}, map[string]bool{}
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
	streak := retry.Streak{What: "dispatching", Say: retry.Warn(d.Log)}
	for {
		again, err := d.round(ctx, lead)
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, ErrLeadLost):
			d.healthy = time.Now()
			return err
		case ledger.Outage(err):
			d.healthy = time.Now()
		}
		streak.Note(err)
		switch {
		case err != nil:
			d.surveyed, d.recovered = time.Time{}, time.Time{}
		case again:
			continue
		case len(d.runs) > 0 && d.chooser.stocked(): // a round for each of their commits would cost more than the jobs
			retry.Sleep(ctx, paceSpan/3)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-wake:
		case <-poll.C:
			d.recovered = time.Time{}
		}
	}
}

// ErrLeadLost ends a dispatcher whose connection to Postgres broke. Win the lead again and run another.
var ErrLeadLost = errors.New("lost the lead")

// Serve runs the dispatcher whenever it can win the pool's lead, until ctx ends. It starts with the
// lead given, if any, and releases it.
func (d *Dispatcher) Serve(ctx context.Context, lead *ledger.Lead) {
	retry.Streak{What: "leading the dispatch", Say: retry.Warn(d.Log)}.Poll(ctx, pollEvery, func() (err error) {
		if lead != nil {
			err = d.Run(ctx, lead)
			lead.Release()
			lead = nil
			return err
		}
		lead, err = d.Ledger.TryLead(ctx, d.Pool)
		if err != nil {
			d.healthy = time.Now()
		}
		return err
	})
	if lead != nil {
		lead.Release()
	}
}

// round does all that is due, and reports whether more may be.
func (d *Dispatcher) round(ctx context.Context, lead *ledger.Lead) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	if d.surveyDue() {
		if time.Since(d.recovered) >= 2*pollEvery {
			if err := lead.Check(ctx); err != nil {
				return false, fmt.Errorf("%w: %w", ErrLeadLost, err)
			}
			d.recovered, err = time.Now(), d.recover(ctx)
		}
		if err := errors.Join(err, d.survey(ctx)); err != nil {
			return false, err
		}
	}
	for _, run := range d.runs {
		err := d.isolate(ctx, run, "admitting jobs", func() error {
			moved, err := d.admit(ctx, run)
			again = again || moved
			return err
		})
		if err != nil {
			return false, err
		}
	}
	out, err := d.dispatch(ctx)
	if err != nil {
		return false, err
	}
	for _, run := range d.runs {
		err := d.isolate(ctx, run, "planning further jobs", func() error {
			moved, err := d.advance(ctx, run, out[run.ID] > 0)
			if moved && err == nil {
				again, d.surveyed = true, time.Time{}
			}
			return err
		})
		if err != nil {
			return false, err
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
	if moved {
		clear(run.heads)
	}
	return moved, err
}

// surveyDue spares a busy dispatcher the survey, and lets one that waits for a run or a probe see it at once.
func (d *Dispatcher) surveyDue() bool {
	unsettled := slices.ContainsFunc(d.runs, func(run *activeRun) bool { return run.unsettled })
	return unsettled || len(d.runs) == 0 || time.Since(d.surveyed) >= min(max(pollEvery/2, 20*d.surveyTook), time.Second)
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
