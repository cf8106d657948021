package local

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/monitor"
	"assay/internal/queue"
	"assay/internal/retry"
	"assay/internal/term"
	"assay/orchestrator"
	"assay/orchestrator/api"
	"assay/orchestrator/schedule"
	"assay/orchestrator/webhook"
	"assay/worker"
)

// WorkerWait is how long the fleet's jobs wait for a worker that can run them.
const WorkerWait = 10 * time.Minute

// Work runs the fleet's jobs until ctx ends.
func (r *Runtime) Work(ctx context.Context, o Options, m *monitor.Monitor) error {
	l, err := r.AwaitLedger(ctx, m)
	if err != nil {
		return err
	}
	runner, err := r.Runner(ctx, l.Reserved(), o)
	if err != nil {
		return err
	}
	q, err := r.awaitQueue(ctx, m)
	if err != nil {
		return err
	}
	limits, _ := r.Env.Limits() // Runner has checked them
	config := runner.config
	config.Ledger, config.Queue, config.Pool, config.JobMemory = l, q, api.SharedPool, limits.jobMemory
	config.Runner = meter(runner, r.Log, m.Registry, o.Slots)
	w, err := worker.Register(ctx, config)
	if err != nil {
		return err
	}
	r.Say("worker " + w.ID + " takes jobs in " + term.Count(o.Slots, "slot"))
	m.ReadyWith(l, q)
	w.Run(ctx)
	r.Log.Info("worker stopped", zap.String("worker", w.ID))
	return nil
}

// Orchestrate starts the fleet's dispatcher, schedules and webhook on the open ledger. Without a fleet the queue is nil.
func (r *Runtime) Orchestrate(ctx context.Context, hook *webhook.Hook, m *monitor.Monitor) (q *queue.Queue, err error) {
	// With a NATS that no worker can reach, it would be the leader and deliver nothing.
	if r.Env.HasFleet() {
		q, err = r.awaitQueue(ctx, m)
		if err != nil {
			return nil, err
		}
		d := &orchestrator.Dispatcher{Ledger: r.ledger, Queue: q, Log: r.Log, Pool: api.SharedPool, Patience: WorkerWait}
		d.Finished = func(run string) { r.Log.Info("run ended", zap.String("run", run)) }
		r.spawn(ctx, func(ctx context.Context) { d.Serve(ctx, nil) })
		r.spawn(ctx, schedule.Ticker{Ledger: r.ledger, Log: r.Log}.Run)
	} else {
		r.Say("dispatching nothing, and starting no schedule: a fleet needs ASSAY_DATABASE_URL and ASSAY_NATS_URL")
	}
	if hook != nil {
		r.spawn(ctx, (&webhook.Reporter{Hook: hook, Ledger: r.ledger, Log: r.Log, Pool: api.SharedPool}).Run)
	}
	return q, nil
}

// AwaitLedger is [Runtime.Ledger], waiting for a Postgres that is not up yet.
func (r *Runtime) AwaitLedger(ctx context.Context, m *monitor.Monitor) (*ledger.Ledger, error) {
	return await(ctx, r.Log, "Postgres", m, r.Ledger, func(err error) bool { return r.Env.DatabaseURL != "" && ledger.Unreachable(err) })
}

func (r *Runtime) awaitQueue(ctx context.Context, m *monitor.Monitor) (*queue.Queue, error) {
	return await(ctx, r.Log, "NATS", m, r.queue, func(err error) bool { return !errors.Is(err, nats.ErrAuthorization) && !fault.IsInput(err) })
}

func await[T any](ctx context.Context, log *zap.Logger, server string, m *monitor.Monitor,
	open func(context.Context) (T, error), transient func(error) bool,
) (opened T, err error) {
	waiting := "waiting for " + server
	connecting := retry.Policy{What: "connecting", First: 250 * time.Millisecond, Longest: time.Second}
	connecting.Say = func(text string) { log.Warn(waiting + ": " + text) }
	err = connecting.Do(ctx, func() (err error) {
		opened, err = open(ctx)
		if err == nil {
			return nil
		} else if !transient(err) {
			return retry.Permanent(err)
		}
		m.NotReady(waiting)
		return cmp.Or(errors.Unwrap(err), err) // without the advice to change a variable
	})
	return opened, err
}
