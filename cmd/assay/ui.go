package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/orchestrator/api"
	"assay/orchestrator/dashboard"
)

func (a *app) uiCommand() *cobra.Command {
	var flags workerFlags
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Serve the dashboard for the runs on this machine",
		Long: "It prints its URL and serves until Ctrl-C. A run that is resumed or retried there is driven by this command,\n" +
			"with --sandbox and --slots as for `assay run`. With ASSAY_SERVER it only prints the URL of the dashboard there.",
		Example: "  assay ui\n  assay ui --listen 127.0.0.1:0",
		Args:    arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			if isRemote() {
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
			l, err := a.ledger(cmd.Context())
			if err != nil {
				return err
			}
			ctx, stop := a.whilePostgresLasts(cmd.Context())
			d := &driver{ctx: ctx, app: a, ledger: l, flags: &flags}
			defer func() { stop(); d.driving.Wait() }()
			s.routes.Handle("/", dashboard.New(dashboard.Config{Ledger: l, Log: a.log(), Revive: d.revive}))
			s.ReadyWith(l, nil)
			fmt.Println(s.url)
			<-ctx.Done()
			return a.postgresLost()
		},
	}
	flags.register(cmd)
	listen.register(cmd, defaultListen)
	return cmd
}

// driver drives the runs that are continued from the dashboard, until ctx ends.
type driver struct {
	ctx    context.Context
	app    *app
	ledger *ledger.Ledger
	flags  *workerFlags
	// starting keeps a second click from waiting for the lead that the first has won.
	starting sync.Mutex
	driving  sync.WaitGroup
}

func (d *driver) revive(ctx context.Context, run ledger.Run, reopen func(context.Context) error) error {
	d.starting.Lock()
	defer d.starting.Unlock()
	led, err := d.ledger.IsLed(ctx, run.Pool)
	if err != nil {
		return err
	} else if led || run.Pool == sharedPool {
		return reopen(ctx)
	}
	p, err := d.ledger.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	if err := cmp.Or(d.ctx.Err(), requireKey(p)); err != nil {
		return err
	}
	// The run's lead, worker and queue end with the run, and the ledger with the command.
	own := &app{verbose: d.app.verbose, opened: d.ledger, postgres: d.app.postgres}
	c, err := own.startLocal(d.ctx, run.Pool, p, d.flags)
	if err == nil {
		err = reopen(ctx)
	}
	if err != nil {
		own.close()
		return err
	}
	own.console.sayf("continuing run %s", run.ID)
	d.driving.Go(func() {
		defer own.close()
		c.drive(d.ctx, run.ID)
		if _, err := own.cacheAndReport(context.WithoutCancel(d.ctx), run.ID, reportFlags{}); err != nil {
			own.console.say("assay: " + err.Error())
		}
	})
	return nil
}
