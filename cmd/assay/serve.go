package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/monitor"
	"assay/orchestrator/api"
	"assay/orchestrator/dashboard"
)

func (a *app) serveCommand() *cobra.Command {
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the fleet's server: the job dispatcher, the API and the dashboard",
		Long: `The server prints the dashboard's URL and runs until Ctrl-C. It hands out jobs to "assay worker" processes,
and runs none itself. Both need ASSAY_DATABASE_URL and ASSAY_NATS_URL for that. To listen on more than
loopback, set ASSAY_TOKEN, and ASSAY_READ_TOKEN for read-only users.`,
		Args: arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), &listen) },
	}
	listen.register(cmd, defaultListen)
	a.registerLogging(cmd)
	return cmd
}

func (a *app) serve(ctx context.Context, listen *listenFlags) error {
	hook, err := a.env.Hook()
	if err != nil {
		return err
	}
	s, err := a.listen(ctx, listen, false)
	if err != nil {
		return err
	}
	l, err := a.local.AwaitLedger(ctx, s.Monitor)
	if err != nil {
		return err
	}
	ctx, stop := a.local.WhilePostgresRuns(ctx)
	defer stop()
	q, err := a.local.Orchestrate(ctx, hook, s.Monitor)
	if err != nil {
		return err
	}
	service := &api.Service{Ledger: l, Log: a.local.Log, Version: assayVersion(), Queue: q}
	revive := func(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error {
		if err := service.RequireWorkers(ctx, run); err != nil {
			return err
		}
		return reopen(ctx)
	}
	s.Registry.MustRegister(monitor.Fleet{Ledger: l, Pool: api.SharedPool})
	s.routes.Handle(api.Prefix+"/", service.Handler())
	s.routes.Handle("/", dashboard.New(dashboard.Config{Ledger: l, Log: a.local.Log, Revive: revive}))
	s.ReadyWith(l, q)
	a.local.Log.Info("serving", zap.String("url", s.url), zap.String("version", assayVersion()))
	fmt.Println(s.url)
	<-ctx.Done()
	return a.local.PostgresErr()
}
