package main

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator"
	"assay/orchestrator/dashboard"
)

const (
	// sharedPool is the pool of the runs and workers that belong to no one command.
	sharedPool = ""
	// sharedPatience is how long its jobs wait for a worker that can run them.
	sharedPatience = 10 * time.Minute
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the orchestrator of the shared pool, with the dashboard",
		Long:  "It prints the dashboard's URL and serves until Ctrl-C. It runs no job itself.",
		Args:  arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), address) },
	}
	registerListen(cmd, &address)
	return cmd
}

func (a *app) serve(ctx context.Context, address string) error {
	listener, err := a.listen(address)
	if err != nil {
		return err
	}
	l, err := a.ledger(ctx)
	if err != nil {
		return err
	}
	q, err := a.queue(ctx)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var dispatching sync.WaitGroup
	defer func() { stop(); dispatching.Wait() }()
	dispatcher := &orchestrator.Dispatcher{Ledger: l, Queue: q, Log: a.log(), Pool: sharedPool, Patience: sharedPatience}
	dispatching.Go(func() { dispatcher.Serve(ctx, nil) })

	revive := func(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error {
		if run.Pool != sharedPool {
			if led, err := isLed(ctx, l, run); err != nil {
				return err
			} else if !led {
				return fault.Inputf("run %s was started by `assay run`, so no shared worker takes its jobs; use `assay resume %[1]s`, `assay retry %[1]s` or `assay ui`", run.ID)
			}
		}
		return reopen(ctx)
	}
	return serveHTTP(ctx, listener, dashboard.New(dashboard.Config{Ledger: l, Log: a.log(), Revive: revive}))
}
