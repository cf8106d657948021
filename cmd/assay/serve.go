package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/monitor"
	"assay/internal/queue"
	"assay/orchestrator"
	"assay/orchestrator/api"
	"assay/orchestrator/dashboard"
	"assay/orchestrator/schedule"
	"assay/orchestrator/webhook"
)

func (a *app) serveCommand() *cobra.Command {
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the fleet's orchestrator, with its API and the dashboard",
		Long: "It prints the dashboard's URL and serves until Ctrl-C. It runs no job itself: that takes `assay worker`,\n" +
			"and for both ASSAY_DATABASE_URL and ASSAY_NATS_URL. Without those it dispatches nothing.\n" +
			"Beyond loopback it needs ASSAY_TOKEN; viewers get ASSAY_READ_TOKEN.",
		Args: arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &listen) },
	}
	listen.register(cmd, defaultListen)
	a.registerLogging(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, listen *listenFlags) error {
	hook, err := webhook.FromEnvironment()
	if err != nil {
		return err
	}
	s, err := a.listen(ctx, listen, false)
	if err != nil {
		return err
	}
	l, err := a.awaitLedger(ctx, s.NotReady)
	if err != nil {
		return err
	}
	ctx, stop := a.whilePostgresLasts(ctx)
	var dispatching sync.WaitGroup
	defer func() { stop(); dispatching.Wait() }()
	var q *queue.Queue
	// With a NATS that no worker can reach, it would hold the lead and deliver nothing.
	if hasFleet() {
		if q, err = a.awaitQueue(ctx, s.NotReady); err != nil {
			return err
		}
		dispatcher := &orchestrator.Dispatcher{Ledger: l, Queue: q, Log: a.log(), Pool: sharedPool, Patience: sharedPatience}
		dispatcher.Finished = func(run string) { a.log().Info("run ended", zap.String("run", run)) }
		dispatching.Go(func() { dispatcher.Serve(ctx, nil) })
		dispatching.Go(func() { schedule.Ticker{Ledger: l, Log: a.log()}.Run(ctx) })
	} else {
		a.console.say("dispatching nothing, and starting no schedule: a fleet needs ASSAY_DATABASE_URL and ASSAY_NATS_URL")
	}
	if hook != nil {
		dispatching.Go(func() { (&webhook.Reporter{Hook: hook, Ledger: l, Log: a.log(), Pool: sharedPool}).Run(ctx) })
	}
	service := &api.Service{Ledger: l, Log: a.log(), Version: assayVersion(), Queue: q}
	revive := func(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error {
		if err := service.RequireWorkers(ctx, run); err != nil {
			return err
		}
		return reopen(ctx)
	}
	s.Registry.MustRegister(monitor.Fleet{Ledger: l, Pool: sharedPool})
	s.routes.Handle(api.Prefix+"/", service.Handler())
	s.routes.Handle("/", dashboard.New(dashboard.Config{Ledger: l, Log: a.log(), Revive: revive}))
	s.ReadyWith(l, q)
	a.log().Info("serving", zap.String("url", s.url), zap.String("version", assayVersion()))
	fmt.Println(s.url)
	<-ctx.Done()
	return a.postgresLost()
}
