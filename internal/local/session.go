package local

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"assay/internal/flock"
	"assay/internal/ledger"
	"assay/internal/retry"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/webhook"
	"assay/proto"
	"assay/worker"
)

// Session is a dispatcher and a worker for one run. They form a pool of their own, named after what
// the run asks, so that commands which run side by side never take each other's jobs.
type Session struct {
	// Ship, if set, stores the plan's repositories while the worker looks for the tools.
	Ship func(context.Context) error
	// Probed, if set, is given what the worker found, before a run is committed.
	Probed func(context.Context, map[string]*proto.Probe) error

	runtime    *Runtime
	dispatcher *orchestrator.Dispatcher
	worker     *worker.Worker
	lead       *ledger.Lead
	hook       *webhook.Hook
	// stopWorker returns once the worker has recorded its attempts and left.
	stopWorker func()
}

// Start becomes the pool's leader, waiting while another command is, and starts the worker. The session ends with the runtime.
func (r *Runtime) Start(ctx context.Context, pool string, p *proto.Plan, o Options) (*Session, error) {
	hook, err := r.Env.Hook()
	if err != nil {
		return nil, err
	}
	l, err := r.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	runner, err := r.Runner(ctx, l.Reserved(), o)
	if err == nil {
		err = runner.requireContainers(p)
	}
	if err != nil {
		return nil, err
	}
	q, err := r.queue(ctx)
	if err != nil {
		return nil, err
	}
	s := &Session{runtime: r, hook: hook, dispatcher: &orchestrator.Dispatcher{Ledger: l, Queue: q, Log: r.Log, Pool: pool}}
	config := runner.config
	config.Ledger, config.Queue, config.Pool = l, q, pool
	s.lead, err = r.awaitLead(ctx, config.Home, pool)
	if err != nil {
		return nil, err
	}
	r.OnClose(s.lead.Release)
	// The previous leader is gone, and its worker with it, so there is no need to wait for that lease.
	if _, err := l.Evict(ctx, pool); err != nil {
		return nil, err
	}
	s.worker, err = worker.Register(ctx, config)
	if err != nil {
		return nil, err
	}
	s.stopWorker = r.spawn(ctx, s.worker.Run)
	return s, nil
}

// awaitLead first takes a file lock. The lead itself ends when Postgres restarts, and a waiting command must not win it then.
func (r *Runtime) awaitLead(ctx context.Context, home, pool string) (*ledger.Lead, error) {
	ctx, stop := r.WhilePostgresRuns(ctx)
	defer stop()
	notice := time.AfterFunc(time.Second, func() { r.Say("another assay command is running this sweep; waiting for it to end") })
	defer notice.Stop()
	lock, err := flock.Take(ctx, filepath.Join(home, "pools", pool+".lock"), flock.Exclusive)
	if err != nil {
		return nil, cmp.Or(r.PostgresErr(), err)
	}
	r.OnClose(lock.Release)
	for ; ctx.Err() == nil; retry.Sleep(ctx, 250*time.Millisecond) {
		if lead, err := r.ledger.TryLead(ctx, pool); lead != nil || err != nil {
			return lead, err
		}
	}
	return nil, ctx.Err()
}

// Submit probes the plan's tools and commits its run, or continues the unfinished one.
func (s *Session) Submit(ctx context.Context, p *proto.Plan) (none orchestrator.Submitted, err error) {
	r, pool := s.runtime, s.dispatcher.Pool
	ctx, stop := r.WhilePostgresRuns(ctx)
	defer stop()
	var probes map[string]*proto.Probe
	toolsets := slices.Collect(maps.Values(plan.Toolsets(p)))
	both, unfailed := errgroup.WithContext(ctx)
	both.Go(func() (err error) { probes, err = s.worker.Offer(unfailed, toolsets); return err })
	if s.Ship != nil {
		both.Go(func() error { return s.Ship(unfailed) })
	}
	if err := both.Wait(); err != nil {
		return none, cmp.Or(r.PostgresErr(), err)
	}
	for _, digest := range slices.Sorted(maps.Keys(probes)) {
		if problem := probes[digest].Problem; problem != "" {
			r.Say("skipping jobs: " + problem)
		}
	}
	if err := requireTreatments(ctx, r.ledger, pool, p, probes); err != nil {
		return none, err
	}
	if s.Probed != nil {
		if err := s.Probed(ctx, probes); err != nil {
			return none, err
		}
	}
	return orchestrator.Submit(ctx, r.ledger, pool, p)
}

// Drive dispatches a run until follow returns, and then stops the worker. The channel signals that the run has ended.
func (s *Session) Drive(ctx context.Context, run string, follow func(context.Context, string, <-chan struct{}) error) {
	lasting, finished := context.WithoutCancel(ctx), make(chan struct{}, 1)
	defer s.notify(lasting, run)()
	s.dispatcher.Finished = func(string) {
		select {
		case finished <- struct{}{}:
		default:
		}
	}
	stopDispatcher := s.runtime.spawn(lasting, func(ctx context.Context) { s.dispatcher.Serve(ctx, s.lead) })
	_ = follow(ctx, run, finished) // whoever reads the run next meets the same error
	// The worker first: while this command is the leader, no other reclaims its jobs.
	s.stopWorker()
	stopDispatcher()
}

// notify sends a run's events to the webhook, if there is one, until flush has sent the last. It sends none for `assay try`.
func (s *Session) notify(ctx context.Context, id string) (flush func()) {
	r, hook := s.runtime, s.hook
	run, err := r.ledger.FindRun(ctx, id)
	if strings.HasPrefix(run.Name, ledger.TryPrefix) {
		hook = nil
	}
	if err == nil {
		err = r.ledger.SetHook(ctx, id, hook.ID())
	}
	if hook == nil {
		return func() {}
	} else if err != nil {
		r.Log.Warn("the webhook will not be notified of this run", zap.Error(err))
	}
	reporter := &webhook.Reporter{Hook: hook, Ledger: r.ledger, Log: r.Log, Pool: s.dispatcher.Pool}
	stop := r.spawn(ctx, reporter.Run)
	return func() {
		stop()
		if err := reporter.Flush(ctx); err != nil {
			r.Log.Warn("the webhook's events are kept for the next run", zap.Error(err))
		}
	}
}
