package main

import (
	"context"
	"io"
	"math"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/orchestrator/api"
	"assay/orchestrator/sweep"
	"assay/results/report"
)

func (a *app) compareCommand() *cobra.Command {
	var in api.Pair
	cmd := &cobra.Command{
		Use:   "compare A B [RUN...]",
		Short: "Compare two runs, or rank the arms of several, on the tasks that they share",
		Long: `Each argument is a baseline's name, a run's id, or a sweep's name for its newest run. Two runs are compared
arm by arm, as B minus A, with the tasks whose result changed. More runs, or two with no arm in common, give a
leaderboard, in which arms without a significant difference are tied.`,
		Example: "  assay compare main latest\n  assay compare main latest --format markdown > comment.md\n  assay compare ours theirs last-year",
		Args: func(cmd *cobra.Command, args []string) error {
			if in.Rank && len(args) == 1 {
				return nil
			}
			return arguments(2, math.MaxInt, "two runs or more; `assay status` lists them")(cmd, args)
		},
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.completeRuns(cmd, nil, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			in.A = args[0]
			if len(args) > 1 {
				in.B, in.More = args[1], args[2:]
			}
			in.Format = a.output.format
			compared, err := ask(cmd.Context(), a, api.Compare, in)
			if err != nil {
				return err
			}
			return a.output.deliver(func(w io.Writer) error {
				switch { // an earlier release's server answers in text, whatever the format
				case a.output.json && compared.Leaderboard != nil:
					return report.JSON(w, compared.Leaderboard)
				case a.output.json:
					return report.JSON(w, compared.Comparison)
				}
				return verbatim(compared.Text)(w)
			})
		},
	}
	a.output.registerJSON(cmd)
	a.output.registerFormats(cmd, api.ComparisonFormats)
	cmd.Flags().BoolVar(&in.Full, "full", false, "print all metrics and changed tasks, or every pair of a leaderboard")
	cmd.Flags().BoolVar(&in.Rank, "leaderboard", false, "print a leaderboard even for one or two runs")
	return cmd
}

func (a *app) rescoreCommand() *cobra.Command {
	var clones cloneFlags
	cmd := &cobra.Command{
		Use:   "rescore [RUN [SWEEP]]",
		Short: "Score a run's stored answers again, without running any job",
		Long: `Without a sweep, this recomputes the run's scorecard and refreshes the SQL views. With one, it creates a new
run that scores the same answers against that sweep's current expected answers, gates and baselines. The
original run is unchanged. The exit status is the same as for "assay run".`,
		Example: "  assay rescore nightly\n  assay rescore nightly sweep.yaml",
		Args:    arguments(0, 2, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var s *sweep.Sweep
			if len(args) == 2 {
				s, err = sweep.Load(args[1])
				if err != nil {
					return err
				}
			}
			run, err := ask(cmd.Context(), a, api.FindRun, runRef(args))
			if err == nil && s != nil {
				run.ID, err = a.rescore(cmd.Context(), run, s, clones)
			}
			if err != nil {
				return err
			}
			return a.conclude(cmd.Context(), run.ID)
		},
	}
	clones.register(cmd)
	a.output.register(cmd)
	return cmd
}

// rescore copies a run under a sweep's truth and gates, and returns the copy's id.
func (a *app) rescore(ctx context.Context, run ledger.Run, s *sweep.Sweep, clones cloneFlags) (string, error) {
	draft, err := a.compile(ctx, s, &sweepFlags{cloneFlags: clones, workerFlags: oneSlot, rehearse: run.Rehearsal})
	if err != nil {
		return "", err
	}
	id, err := ask(ctx, a, api.Rescore, api.Rescoring{RunRef: api.RunRef{Run: run.ID}, Plan: draft.Plan})
	if err == nil {
		a.sayf("run %s is run %s, rescored", id, run.ID)
	}
	return id, err
}
