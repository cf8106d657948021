package main

import (
	"cmp"
	"context"
	"math"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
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
	output.register(cmd)
	return cmd
}

func (a *app) runSweep(ctx context.Context, s *sweep.Sweep, flags *sweepFlags, output reportFlags) error {
	if err := flags.requireKeyFor(s); err != nil {
		return err
	}
	draft, err := a.compile(ctx, s, flags)
	if err != nil {
		return err
	}
	run, err := a.runDraft(ctx, draft, &flags.workerFlags)
	if err != nil {
		return err
	}
	return a.conclude(ctx, run, output)
}

// runDraft ships a plan, runs it on this machine until it ends or ctx does, and returns its run.
func (a *app) runDraft(ctx context.Context, draft *plan.Draft, flags *workerFlags) (string, error) {
	l, err := a.ledger(ctx)
	if err != nil {
		return "", err
	}
	a.console.setStatus("shipping repositories and probing tools…")
	defer a.console.setStatus("")
	if err := draft.Ship(ctx, l); err != nil {
		return "", err
	}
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
		a.console.sayf("interrupted; the same command continues run %s", id)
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
	if err := cmp.Or(flags.check(), requireKey(p)); err != nil {
		return err
	}
	c, err := a.startLocal(ctx, run.Pool, p, &flags.workerFlags)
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
	c.drive(ctx, run.ID)
	return a.conclude(ctx, run.ID, flags.output)
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a run, keeping all that it has done",
		Long:  "Its running jobs are interrupted, and the unfinished ones count as skipped until `assay resume`.",
		Args:  arguments(1, 1, "a run's id or a sweep's name; `assay status` lists them"), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			l, run, err := a.findRun(cmd.Context(), args)
			if err != nil {
				return err
			}
			stopped, err := l.Stop(cmd.Context(), run.ID, ledger.RunCancelled, &proto.Skip{Reason: proto.ReasonCancelled, Detail: "stopped by `assay cancel`"})
			switch {
			case err != nil:
				return err
			case !stopped && run.State != ledger.RunCancelled:
				return fault.Inputf("run %s is done, so there is nothing to cancel", run.ID)
			}
			a.console.sayf("run %s is cancelled; `assay resume %[1]s` continues it", run.ID)
			return nil
		},
	}
}
