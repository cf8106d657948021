package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/local"
	"assay/orchestrator/api"
	"assay/orchestrator/dashboard"
)

func (a *app) uiCommand() *cobra.Command {
	var flags workerFlags
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the dashboard for the runs on this machine",
		Long: `This command prints the dashboard's URL and runs until Ctrl-C. It also executes the runs that you resume or
retry there, with --sandbox and --slots as for "assay run". With ASSAY_SERVER, it only prints that server's
URL.`,
		Example: "  assay ui\n  assay ui --listen 127.0.0.1:0",
		Args:    arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(a.env); err != nil {
				return err
			}
			if a.env.Remote() {
				if _, err := ask(cmd.Context(), a, api.Fleet, api.None{}); err != nil {
					return err
				}
				fmt.Println(a.client.URL + "/")
				return nil
			}
			s, err := a.listen(cmd.Context(), &listen, false)
			if err != nil {
				return err
			}
			l, err := a.local.Ledger(cmd.Context())
			if err != nil {
				return err
			}
			ctx, stop := a.local.WhilePostgresRuns(cmd.Context())
			defer stop()
			resume := a.local.Resumer(ctx, flags.Options, func(session *local.Session, run string) {
				a.sayf("continuing run %s", run)
				session.Drive(ctx, run, a.follow)
				if _, err := a.cacheAndReport(context.WithoutCancel(ctx), run); err != nil {
					a.say("assay: " + err.Error())
				}
			})
			s.routes.Handle("/", dashboard.New(dashboard.Config{Ledger: l, Log: a.local.Log, Revive: resume}))
			s.ReadyWith(l, nil)
			fmt.Println(s.url)
			<-ctx.Done()
			return a.local.PostgresErr()
		},
	}
	flags.register(cmd)
	listen.register(cmd, defaultListen)
	return cmd
}
