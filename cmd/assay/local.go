package main

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"assay/internal/flock"
	"assay/internal/ledger"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/webhook"
	"assay/proto"
	"assay/worker"
)

// local is an orchestrator and a worker inside this command. They form a pool of their own, named
// after what the run asks, so that commands which run side by side never take each other's jobs.
type local struct {
	app        *app
	ledger     *ledger.Ledger
	pool       string
	worker     *worker.Worker
	dispatcher *orchestrator.Dispatcher
	lead       *ledger.Lead
	hook       *webhook.Hook
	finished   chan struct{}
	// stopWorker returns once the worker has recorded its attempts and left.
	stopWorker func()
}

// startLocal wins the pool's lead, waiting while another command has it, and starts the worker.
func (a *app) startLocal(ctx context.Context, pool string, p *proto.Plan, f *workerFlags) (*local, error) {
	hook, err := webhook.FromEnvironment()
	if err != nil {
		return nil, err
	}
	l, err := a.ledger(ctx)
	if err != nil {
		return nil, err
	}
	runner, err := a.runner(ctx, l.Reserved(), f)
	if err != nil {
		return nil, err
	}
	if err := runner.requireContainers(p); err != nil {
		return nil, err
	}
	q, err := a.queue(ctx)
	if err != nil {
		return nil, err
	}
	c := &local{app: a, ledger: l, pool: pool, hook: hook, finished: make(chan struct{}, 1)}
	if c.lead, err = a.awaitLead(ctx, l, pool); err != nil {
		return nil, err
	}
	a.onClose(c.lead.Release)
	// Whoever led before is gone, and its worker with it: no need to wait for that lease.
	if _, err := l.Evict(ctx, pool); err != nil {
		return nil, err
	}
	if c.worker, err = a.registerWorker(ctx, worker.Config{Ledger: l, Queue: q, Pool: pool, Slots: f.slots}, runner); err != nil {
		return nil, err
	}
	c.dispatcher = &orchestrator.Dispatcher{Ledger: l, Queue: q, Log: a.log(), Pool: pool, Finished: func(string) {
		select {
		case c.finished <- struct{}{}:
		default:
		}
	}}
	working, stopWorker := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() { c.worker.Run(working) })
	c.stopWorker = func() { stopWorker(); done.Wait() }
	a.onClose(c.stopWorker)
	return c, nil
}

// awaitLead first takes a lock in the home. The lead itself ends when Postgres restarts, and a command that waits must not win it then.
func (a *app) awaitLead(ctx context.Context, l *ledger.Ledger, pool string) (*ledger.Lead, error) {
	dir, err := home()
	if err != nil {
		return nil, err
	}
	ctx, stop := a.whilePostgresLasts(ctx)
	defer stop()
	notice := time.AfterFunc(time.Second, func() { a.console.say("another assay command is running this sweep; waiting for it to end") })
	defer notice.Stop()
	turn, err := flock.Take(ctx, filepath.Join(dir, "pools", pool+".lock"), flock.Exclusive)
	if err != nil {
		return nil, cmp.Or(a.postgresLost(), err)
	}
	a.onClose(turn.Release)
	for {
		if lead, err := l.TryLead(ctx, pool); lead != nil || err != nil {
			return lead, err
		}
		if err := sleep(ctx, 250*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// submit probes the plan's tools and commits its run, or continues the unfinished one.
func (c *local) submit(ctx context.Context, p *proto.Plan) (string, error) {
	ctx, stop := c.app.whilePostgresLasts(ctx)
	defer stop()
	probes, err := c.worker.Offer(ctx, slices.Collect(maps.Values(plan.Toolsets(p))))
	if err != nil {
		return "", cmp.Or(c.app.postgresLost(), err)
	}
	for _, digest := range slices.Sorted(maps.Keys(probes)) {
		if problem := probes[digest].Problem; problem != "" {
			c.app.console.say("skipping jobs: " + problem)
		}
	}
	if err := requireTreatments(ctx, c.ledger, c.pool, p, probes); err != nil {
		return "", err
	}
	submitted, err := orchestrator.Submit(ctx, c.ledger, c.pool, p)
	if err != nil {
		return "", err
	}
	c.app.announce(submitted, p)
	return submitted.Run, nil
}

func (a *app) announce(submitted orchestrator.Submitted, p *proto.Plan) {
	verb := "starting"
	if submitted.Continued {
		verb = "continuing"
	}
	a.console.sayf("%s run %s", verb, submitted.Run)
	if p.Rehearsal {
		a.console.say("this is a rehearsal: the model is scripted, nothing is spent and nothing is measured")
	}
}

// drive dispatches a run until it ends or ctx does, and then stops the worker.
func (c *local) drive(ctx context.Context, run string) {
	defer c.report(ctx, run)()
	dispatching, stop := context.WithCancel(context.WithoutCancel(ctx))
	var done sync.WaitGroup
	done.Go(func() { c.dispatcher.Serve(dispatching, c.lead) })
	_ = c.app.follow(ctx, run, c.finished) // whoever reads the run next meets the same error
	// The worker first: while this command has the lead, no other takes its jobs for abandoned.
	c.stopWorker()
	stop()
	done.Wait()
}
