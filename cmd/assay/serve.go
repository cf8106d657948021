package main

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator"
	"assay/orchestrator/dashboard"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the fleet's orchestrator, with the dashboard",
		Long: "It prints the dashboard's URL and serves until Ctrl-C. It runs no job itself: that takes `assay worker`,\n" +
			"and for both ASSAY_DATABASE_URL and ASSAY_NATS_URL. Without those it serves only the dashboard.",
		Args: arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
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
	ctx, stop := context.WithCancel(ctx)
	var dispatching sync.WaitGroup
	defer func() { stop(); dispatching.Wait() }()
	// With a NATS that no worker can reach, it would hold the lead and deliver nothing.
	if hasFleet() {
		q, err := a.queue(ctx)
		if err != nil {
			return err
		}
		dispatcher := &orchestrator.Dispatcher{Ledger: l, Queue: q, Log: a.log(), Pool: sharedPool, Patience: sharedPatience}
		dispatching.Go(func() { dispatcher.Serve(ctx, nil) })
	} else {
		a.console.say("serving only the dashboard: a fleet needs ASSAY_DATABASE_URL and ASSAY_NATS_URL")
	}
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
