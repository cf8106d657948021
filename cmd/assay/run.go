package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/local"
	"assay/internal/term"
	"assay/orchestrator"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

func (a *app) runCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "run SWEEP",
		Short: "Run a sweep and print its scorecard",
		Long: `This command starts all the services that it needs, and stops them when it ends. Repeat it to continue an
unfinished run. A new run reuses cached results whose inputs have not changed. With ASSAY_SERVER, it uploads
the sweep to that server and shows the run's progress.`,
		Example: "  assay run sweep.yaml\n  assay run sweep.yaml --clones ~/src --json > scorecard.json",
		Args:    arguments(1, 1, "a sweep file"),
		RunE:    withSweep(func(ctx context.Context, s *sweep.Sweep) error { return a.runSweep(ctx, s, &flags) }),
	}
	flags.register(cmd)
	flags.registerFresh(cmd)
	flags.registerRehearse(cmd)
	flags.registerFewTasks(cmd)
	cmd.Flags().BoolVar(&flags.fleet, "fleet", false, "run the jobs on the fleet's workers, and only show progress here")
	cmd.MarkFlagsMutuallyExclusive("fleet", "slots")
	a.output.register(cmd)
	return cmd
}

func (a *app) runSweep(ctx context.Context, s *sweep.Sweep, flags *sweepFlags) error {
	if flags.fleet && a.env.DatabaseURL == "" && !a.env.Remote() {
		return fault.Inputf("--fleet needs a fleet; set ASSAY_SERVER, or ASSAY_DATABASE_URL as for `assay serve`")
	}
	if err := a.checkSweep(s, flags); err != nil {
		return err
	}
	draft, err := a.compile(ctx, s, flags)
	if err != nil {
		return err
	}
	a.sayRemarks(draft)
	flags.beforeSubmit = func(ctx context.Context, probes map[string]*proto.Probe) error {
		return a.forewarn(ctx, draft.Plan, probes)
	}
	run, err := a.runDraft(ctx, a.local, draft, flags)
	if err != nil {
		return err
	}
	return a.conclude(ctx, run)
}

// runDraft ships a plan, runs it on this machine or the fleet until it ends or ctx does, and returns its run.
func (a *app) runDraft(ctx context.Context, on *local.Runtime, draft *plan.Draft, flags *sweepFlags) (string, error) {
	if flags.fleet || a.env.Remote() {
		return a.runOnFleet(ctx, draft, flags)
	}
	b, err := a.backend(ctx)
	if err == nil {
		err = draft.ShipArms(ctx, api.Store(b))
	}
	if err != nil {
		return "", err
	}
	a.setStatus("checking tools and storing repositories…")
	defer a.setStatus("")
	session, err := on.Start(ctx, plan.Identity(draft.Plan), draft.Plan, flags.Options)
	if err != nil {
		return "", err
	}
	session.Ship = func(ctx context.Context) error { return draft.ShipRepos(ctx, api.Store(b)) }
	session.Probed = flags.beforeSubmit
	submitted, err := session.Submit(ctx, draft.Plan)
	if err != nil {
		return "", err
	}
	a.announce(submitted, draft.Plan)
	session.Drive(ctx, submitted.Run, a.follow)
	return submitted.Run, nil
}

func (a *app) announce(submitted orchestrator.Submitted, p *proto.Plan) {
	verb := "starting"
	if submitted.Continued {
		verb = "continuing"
	}
	a.sayf("%s run %s", verb, submitted.Run)
	if p.Rehearsal {
		a.say("this is a rehearsal: the model is scripted, nothing is spent and nothing is measured")
	}
}

// ship stores in the ledger what a plan's jobs need from this machine.
func (a *app) ship(ctx context.Context, draft *plan.Draft) error {
	b, err := a.backend(ctx)
	if err != nil {
		return err
	}
	a.setStatus("uploading repositories…")
	defer a.setStatus("")
	return draft.Ship(ctx, api.Store(b))
}

// conclude prints the scorecard of a run that this command drove, also after an interrupt, and
// returns the exit status.
func (a *app) conclude(ctx context.Context, id string) error {
	interrupted := ctx.Err() != nil
	reported, err := a.cacheAndReport(context.WithoutCancel(ctx), id)
	if err != nil {
		return err
	}
	card := reported.Scorecard
	if err := a.output.write(reported); err != nil {
		return err
	}
	if interrupted && card.State != ledger.RunDone {
		advice := "interrupted; the same command continues run %s"
		if a.onFleet {
			advice = "no longer following run %s, which continues; `assay cancel %[1]s` stops it"
		}
		a.sayf(advice, id)
	}
	return cmp.Or(gateStatus(card), exitIncomplete.unless(card.Complete()))
}

// resumeFlags are those of the commands that take over a stored run.
type resumeFlags struct {
	workerFlags
	budget float64
}

func (f *resumeFlags) register(cmd *cobra.Command) {
	f.workerFlags.register(cmd)
	cmd.Flags().Float64Var(&f.budget, "budget", 0, "the run's new budget in `dollars`, including what it has already spent")
}

func (a *app) resumeCommand() *cobra.Command {
	var flags resumeFlags
	cmd := &cobra.Command{
		Use:     "resume [RUN]",
		Short:   "Continue a run, including its skipped jobs",
		Long:    runHelp + "The sweep file is not needed.",
		Example: "  assay resume\n  assay resume nightly --budget 200",
		Args:    arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := ask(cmd.Context(), a, api.FindRun, runRef(args))
			if err != nil {
				return err
			}
			return a.resume(cmd, run, &flags, api.Resumption{})
		},
	}
	flags.register(cmd)
	a.output.register(cmd)
	return cmd
}

// resume requeues a stored run's skipped jobs, or else those that are named, and follows the run to its end.
func (a *app) resume(cmd *cobra.Command, run ledger.Run, flags *resumeFlags, resumption api.Resumption) (err error) {
	ctx := cmd.Context()
	resumption.Run = run.ID
	if cmd.Flags().Changed("budget") {
		resumption.Budget = &flags.budget
	}
	if err := cmp.Or(resumption.Check(nil), flags.check(a.env)); err != nil {
		return err
	}
	var session *local.Session
	if !a.env.Remote() && run.Pool != api.SharedPool {
		session, err = a.local.Resume(ctx, run, resumption, flags.Options)
		if err != nil {
			return err
		}
	}
	if _, err := ask(ctx, a, api.Resume, resumption); err != nil {
		return err
	}
	if n := len(resumption.Retry); n > 0 {
		a.sayf("retrying %s", term.Count(n, "lost job"))
	}
	if n := len(resumption.Discard); n > 0 {
		a.sayf("discarded %s and any dependent grading; the scorecard will say so", term.Count(n, "scored job"))
	}
	a.sayf("continuing run %s", run.ID)
	if session != nil {
		session.Drive(ctx, run.ID, a.follow)
	} else if err := a.followFleet(ctx, run.ID); err != nil {
		return err
	}
	return a.conclude(ctx, run.ID)
}
