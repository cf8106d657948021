package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/orchestrator/tune"
	"assay/proto"
)

func (a *app) tuneCommand() *cobra.Command {
	var flags sweepFlags
	var search string
	cmd := &cobra.Command{
		Use:   "tune SWEEP",
		Short: "Search for an arm's best parameters, and evaluate them on held-out repositories",
		Long: `The sweep's tune section names the arm, the objective and the parameters. Each step is an ordinary run, on
this machine or at ASSAY_SERVER, so repeating the command continues an interrupted search.`,
		Example: "  assay tune sweep.yaml\n  assay tune sweep.yaml --search grid --json",
		Args:    arguments(1, 1, "a sweep file"),
		RunE: withSweep(func(ctx context.Context, s *sweep.Sweep) error {
			if err := a.checkTuning(s, search, &flags); err != nil {
				return err
			}
			result, err := a.tune(ctx, s, &flags)
			switch stopped, isStopped := errors.AsType[*tune.StoppedError](err); {
			case err != nil && ctx.Err() != nil:
				a.say("interrupted; the same command continues the search")
				return exitIncomplete
			case isStopped:
				a.sayf("stopped: %s\nthe same command continues the search", stopped.Cause)
				return exitIncomplete
			case err != nil:
				return err
			}
			err = a.print(result, func() { result.Text(os.Stdout) })
			return cmp.Or(err, exitIncomplete.unless(!result.Incomplete))
		}),
	}
	flags.register(cmd)
	flags.registerFresh(cmd)
	cmd.Flags().StringVar(&search, "search", "", "one of "+strings.Join(sweep.Searches, ", ")+" (default the sweep's, or random)")
	_ = cmd.RegisterFlagCompletionFunc("search", cobra.FixedCompletions(sweep.Searches, cobra.ShellCompDirectiveNoFileComp))
	a.output.registerJSON(cmd)
	return cmd
}

// checkTuning refuses all that it can before a repository is mirrored.
func (a *app) checkTuning(s *sweep.Sweep, search string, flags *sweepFlags) error {
	if search != "" && !slices.Contains(sweep.Searches, search) {
		return fault.Inputf("there is no --search %q; %s", search, strict.Suggest(search, sweep.Searches))
	}
	if err := s.ForTuning(search); err != nil {
		return err
	}
	p, err := plan.Check(s)
	if err != nil {
		return err
	}
	if err := cmp.Or(tune.Check(s, p), a.checkSweep(s, flags)); err != nil || s.Tune.Search != sweep.SearchModel || a.env.Remote() {
		return err
	}
	return a.env.RequireKeyFor("this search", "use --search random")
}

func (a *app) tune(ctx context.Context, s *sweep.Sweep, flags *sweepFlags) (*tune.Result, error) {
	draft, err := a.compile(ctx, s, flags)
	if err != nil {
		return nil, err
	}
	tuning, err := tune.New(s, draft.Plan)
	if err == nil {
		err = a.ship(ctx, draft)
	}
	if err != nil {
		return nil, err
	}
	backend, err := a.backend(ctx)
	if err != nil {
		return nil, err
	}
	return tuning.Run(ctx, tune.Runner{Backend: backend, Say: a.sayf, Run: func(ctx context.Context, p *proto.Plan) (string, error) {
		// Each run has a pool of its own, whose lead, queue and worker end with it. The ledger stays open.
		step := a.local.Child()
		defer step.Close()
		return a.runDraft(ctx, step, &plan.Draft{Plan: p}, flags)
	}})
}
