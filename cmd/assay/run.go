package main

import (
	"context"
	"math"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
)

func (a *app) runCommand() *cobra.Command {
	var flags sweepFlags
	var output reportFlags
	cmd := &cobra.Command{
		Use:   "run SWEEP",
		Short: "Run a sweep and print its scorecard",
		Long: `Run starts NATS, Postgres, an orchestrator and a worker, and leaves no process behind.
The same command continues an unfinished run, and a new run reuses the outcomes that still hold.`,
		Example: "  assay run sweep.yaml\n  assay run sweep.yaml --clones ~/src --json > scorecard.json",
		Args:    arguments(1, 1, "a sweep file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := sweep.Load(args[0])
			if err != nil {
				return err
			}
			return a.runSweep(cmd.Context(), s, &flags, output)
		},
	}
	flags.register(cmd)
	flags.registerFresh(cmd)
	flags.registerRehearse(cmd)
	cmd.Flags().BoolVar(&flags.fleet, "fleet", false, "give the jobs to the fleet's workers, and only follow the run")
	cmd.MarkFlagsMutuallyExclusive("fleet", "slots")
	output.register(cmd)
	return cmd
}

func (a *app) runSweep(ctx context.Context, s *sweep.Sweep, flags *sweepFlags, output reportFlags) error {
	if flags.fleet && os.Getenv("ASSAY_DATABASE_URL") == "" {
		return fault.Inputf("--fleet needs the fleet's database; set ASSAY_DATABASE_URL as for `assay serve`")
	}
	if err := flags.requireKeyFor(s); err != nil {
		return err
	}
	draft, err := a.compile(ctx, s, flags)
	if err != nil {
		return err
	}
	var run string
	if flags.fleet {
		run, err = a.runOnFleet(ctx, draft)
	} else {
		run, err = a.runDraft(ctx, draft, &flags.workerFlags)
	}
	if err != nil {
		return err
	}
	return a.conclude(ctx, run, output)
}

// runDraft ships a plan, runs it on this machine until it ends or ctx does, and returns its run.
func (a *app) runDraft(ctx context.Context, draft *plan.Draft, flags *workerFlags) (string, error) {
	if _, err := a.ship(ctx, draft); err != nil {
		return "", err
	}
	a.console.setStatus("probing tools…")
	defer a.console.setStatus("")
	c, err := a.startLocal(ctx, plan.Identity(draft.Plan), draft.Plan, flags)
	if err != nil {
		return "", err
	}
	run, err := c.submit(ctx, draft.Plan)
	if err == nil {
		c.drive(ctx, run)
	}
	return run, err
}

// ship stores in the ledger what a plan's jobs need from this machine.
func (a *app) ship(ctx context.Context, draft *plan.Draft) (*ledger.Ledger, error) {
	l, err := a.ledger(ctx)
	if err != nil {
		return nil, err
	}
	a.console.setStatus("shipping repositories…")
	defer a.console.setStatus("")
	return l, draft.Ship(ctx, l)
}

// conclude prints the scorecard of a run that this command drove, also after an interrupt, and
// returns the exit status.
func (a *app) conclude(ctx context.Context, id string, output reportFlags) error {
	interrupted := ctx.Err() != nil
	card, err := a.scorecard(context.WithoutCancel(ctx), []string{id})
	if err != nil {
		return err
	}
	if err := output.write(os.Stdout, card); err != nil {
		return err
	}
	if interrupted && card.State != ledger.RunDone {
		advice := "interrupted; the same command continues run %s"
		if a.onFleet {
			advice = "no longer following run %s, which goes on; `assay cancel %[1]s` stops it"
		}
		a.console.sayf(advice, id)
	}
	a.cacheScores(context.WithoutCancel(ctx), card)
	if status := gateStatus(card); status != nil {
		return status
	}
	if !card.Complete() {
		return exitStatus(exitIncomplete)
	}
	return nil
}

// reviveFlags are those of the commands that take over a stored run.
type reviveFlags struct {
	workerFlags
	output reportFlags
	budget float64
}

func (f *reviveFlags) register(cmd *cobra.Command) {
	f.workerFlags.register(cmd)
	f.output.register(cmd)
	cmd.Flags().Float64Var(&f.budget, "budget", 0, "the run's new limit in `dollars`, with what it has spent already")
}

func (a *app) resumeCommand() *cobra.Command {
	var flags reviveFlags
	cmd := &cobra.Command{
		Use:     "resume [RUN]",
		Short:   "Continue a run without its sweep file, and try its skipped jobs again",
		Long:    "RUN is a run's id, or a sweep's name for its newest run. Without it, the newest run is resumed.",
		Example: "  assay resume\n  assay resume nightly --budget 200",
		Args:    arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			l, run, err := a.findRun(cmd.Context(), args)
			if err != nil {
				return err
			}
			return a.revive(cmd, l, run, &flags, l.Resume)
		},
	}
	flags.register(cmd)
	return cmd
}

// revive takes over a stored run, lets reopen put jobs back in line, and drives it to its end.
func (a *app) revive(cmd *cobra.Command, l *ledger.Ledger, run ledger.Run, flags *reviveFlags, reopen func(context.Context, string) error) error {
	ctx, budgeted := cmd.Context(), cmd.Flags().Changed("budget")
	p, err := l.Plan(ctx, run.ID)
	switch {
	case err != nil:
		return err
	case budgeted && (!(flags.budget > 0) || math.IsInf(flags.budget, 0)):
		return fault.Inputf("--budget must be a number of dollars above 0, not %v", flags.budget)
	case budgeted && p.PaidArm() == nil:
		return fault.Inputf("run %s pays for no model, so it takes no --budget", run.ID)
	}
	var c *local
	if err = flags.check(); err == nil && run.Pool != sharedPool {
		if err = requireKey(p); err == nil {
			c, err = a.startLocal(ctx, run.Pool, p, &flags.workerFlags)
		}
	}
	if err == nil && budgeted {
		err = l.SetBudget(ctx, run.ID, flags.budget)
	}
	if err != nil {
		return err
	}
	if err := reopen(ctx, run.ID); err != nil {
		return err
	}
	a.console.sayf("continuing run %s", run.ID)
	if c != nil {
		c.drive(ctx, run.ID)
	} else if err := a.followFleet(ctx, l, run.ID); err != nil {
		return err
	}
	return a.conclude(ctx, run.ID, flags.output)
}
