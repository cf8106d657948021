package main

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/results/report"
	"assay/worker"
)

const (
	// sharedPool is the fleet: the runs and workers that belong to no one command.
	sharedPool = ""
	// sharedPatience is how long its jobs wait for a worker that can run them.
	sharedPatience = 10 * time.Minute
)

// hasFleet reports whether the servers are ones that other machines can reach too.
func hasFleet() bool {
	return os.Getenv("ASSAY_DATABASE_URL") != "" && os.Getenv("ASSAY_NATS_URL") != ""
}

func (a *app) workerCommand() *cobra.Command {
	var flags workerFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run the fleet's jobs on this machine",
		Long: "It needs ASSAY_DATABASE_URL and ASSAY_NATS_URL, and takes only jobs whose tools, image and key it has.\n" +
			"On Ctrl-C or SIGTERM it hands its jobs back, with their checkpoints, and exits.",
		Args: arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !hasFleet() {
				return fault.Inputf("a worker needs the fleet's servers; set ASSAY_DATABASE_URL and ASSAY_NATS_URL as for `assay serve`")
			}
			if err := flags.check(); err != nil {
				return err
			}
			return a.work(cmd.Context(), &flags)
		},
	}
	flags.register(cmd)
	return cmd
}

func (a *app) work(ctx context.Context, flags *workerFlags) error {
	l, err := a.ledger(ctx)
	if err != nil {
		return err
	}
	runner, err := a.runner(ctx, l, flags)
	if err != nil {
		return err
	}
	q, err := a.queue(ctx)
	if err != nil {
		return err
	}
	limits, err := readLimits()
	if err != nil {
		return err
	}
	w, err := a.registerWorker(ctx, worker.Config{Ledger: l, Queue: q, Pool: sharedPool, Slots: flags.slots, JobMemory: limits.jobMemory}, runner)
	if err != nil {
		return err
	}
	a.console.sayf("worker %s takes jobs in %s", w.ID, term.Count(flags.slots, "slot"))
	w.Run(ctx)
	return nil
}

// registerWorker completes a worker's configuration with this machine, and registers it.
func (a *app) registerWorker(ctx context.Context, c worker.Config, m *machine) (_ *worker.Worker, err error) {
	if c.Home, err = home(); err != nil {
		return nil, err
	}
	c.Runner, c.Resting, c.Log = m, m.Resting, a.log()
	return worker.Register(ctx, c)
}

// runOnFleet ships a plan, submits it to the fleet and follows its run until that ends or ctx does.
func (a *app) runOnFleet(ctx context.Context, draft *plan.Draft) (string, error) {
	l, err := a.ship(ctx, draft)
	if err != nil {
		return "", err
	}
	submitted, err := orchestrator.Submit(ctx, l, sharedPool, draft.Plan)
	if err != nil {
		return "", err
	}
	a.announce(submitted, draft.Plan)
	return submitted.Run, a.followFleet(ctx, l, submitted.Run)
}

// followFleet follows a run that others work on, after saying who is missing.
func (a *app) followFleet(ctx context.Context, l *ledger.Ledger, id string) error {
	run, err := l.FindRun(ctx, id)
	if err != nil {
		return err
	}
	if led, err := isLed(ctx, l, run); err != nil {
		return err
	} else if !led {
		a.console.say("no orchestrator is running; the run waits for `assay serve`")
	}
	if run.Workers == 0 {
		a.console.sayf("no worker is running; the jobs wait %s for `assay worker`", sharedPatience)
	}
	a.onFleet = true
	a.follow(ctx, l, id, nil)
	return nil
}

// workerStatus is a worker with the jobs that it has been given.
type workerStatus struct {
	ledger.Worker
	Jobs int `json:"jobs"`
}

func (a *app) workersCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "workers",
		Short: "List the fleet's workers",
		Args:  arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workers, err := a.fleetWorkers(cmd.Context())
			switch {
			case err != nil:
				return err
			case asJSON:
				return report.JSON(os.Stdout, workers)
			case len(workers) == 0:
				a.console.say("The fleet has no workers. Start one with `assay worker`.")
				return nil
			}
			table := term.Table{{"worker", "host", "slots", "jobs", "takes no jobs because"}}
			for _, w := range workers {
				table.Add(w.ID, w.Host, w.Slots, w.Jobs, w.Resting)
			}
			table.Print(os.Stdout, "")
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) fleetWorkers(ctx context.Context) ([]workerStatus, error) {
	l, err := a.ledger(ctx)
	if err != nil {
		return nil, err
	}
	workers, err := l.Workers(ctx, sharedPool)
	if err != nil {
		return nil, err
	}
	loads, err := l.Loads(ctx, sharedPool)
	jobs := map[string]int{}
	for _, load := range loads {
		jobs[load.Worker] += load.Jobs
	}
	statuses := make([]workerStatus, len(workers))
	for i, w := range workers {
		statuses[i] = workerStatus{w, jobs[w.ID]}
	}
	return statuses, err
}
