package main

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/local"
	"assay/internal/monitor"
	"assay/internal/term"
	"assay/orchestrator/access"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
)

func (a *app) workerCommand() *cobra.Command {
	var flags workerFlags
	var listen listenFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the fleet's jobs on this machine",
		Long: `A worker needs ASSAY_DATABASE_URL and ASSAY_NATS_URL. It takes only the jobs whose tools, image and API key it
has. On Ctrl-C or SIGTERM it returns its jobs to the queue, with their checkpoints, and exits. With --listen
it serves /healthz, /readyz and /metrics.`,
		Args: arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !a.env.HasFleet() {
				return fault.Inputf("a worker cannot use ASSAY_SERVER; set ASSAY_DATABASE_URL and ASSAY_NATS_URL as for `assay serve`")
			}
			if err := flags.check(a.env); err != nil {
				return err
			}
			return a.work(cmd.Context(), &flags, &listen)
		},
	}
	flags.register(cmd)
	listen.register(cmd, "")
	a.registerLogging(cmd)
	return cmd
}

func (a *app) work(ctx context.Context, flags *workerFlags, listen *listenFlags) (err error) {
	s := &site{Monitor: monitor.New()}
	if listen.address != "" {
		s, err = a.listen(ctx, listen, true)
		if err != nil {
			return err
		}
		fmt.Println(s.url)
	}
	if s.exposed {
		a.local.Log.Warn("serving no /metrics: beyond loopback they need " + access.ReadVariable)
	}
	return a.local.Work(ctx, flags.Options, s.Monitor)
}

// runOnFleet ships a plan, submits it to the fleet and follows its run until that ends or ctx does.
func (a *app) runOnFleet(ctx context.Context, draft *plan.Draft, flags *sweepFlags) (string, error) {
	if err := a.ship(ctx, draft); err != nil {
		return "", err
	}
	if flags.beforeSubmit != nil {
		if err := flags.beforeSubmit(ctx, nil); err != nil {
			return "", err
		}
	}
	submitted, err := ask(ctx, a, api.Submit, api.Submission{Key: rand.Text(), Plan: draft.Plan})
	if err != nil {
		return "", err
	}
	a.announce(submitted, draft.Plan)
	return submitted.Run, a.followFleet(ctx, submitted.Run)
}

// followFleet follows a run that others work on, after saying who is missing.
func (a *app) followFleet(ctx context.Context, id string) error {
	if fleet, err := ask(ctx, a, api.Fleet, api.None{}); err == nil {
		if !fleet.Led {
			a.say("no orchestrator is running; the run waits for `assay serve`")
		}
		if len(fleet.Workers) == 0 {
			a.sayf("no worker is running; the jobs wait %s for `assay worker`", local.WorkerWait)
		}
	}
	a.onFleet = true
	return a.follow(ctx, id, nil)
}

func (a *app) workersCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "workers",
		Short: "List the fleet's workers",
		Args:  arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fleet, err := ask(cmd.Context(), a, api.Fleet, api.None{})
			if err != nil {
				return err
			}
			table := term.Table{{"worker", "host", "slots", "jobs", "takes no jobs because"}}
			for _, w := range fleet.Workers {
				table.Add(w.ID, w.Host, w.Slots, w.Jobs, w.Resting)
			}
			return a.printList(fleet.Workers, table, "The fleet has no workers. Start one with `assay worker`.")
		},
	}
	a.output.registerJSON(cmd)
	return cmd
}
