package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/results"
	"assay/results/compare"
	"assay/results/report"
)

// cacheScores refreshes what the SQL views show of a run. The scorecard stands without that, so a failure is only told.
func (a *app) cacheScores(ctx context.Context, card *results.Scorecard) {
	l, run, err := a.findRun(ctx, []string{card.Run})
	if err == nil {
		err = results.Cache(ctx, l, run, card)
	}
	if err != nil {
		a.console.sayf("the SQL views lack this run's scores (%v); `assay rescore %s` adds them", err, card.Run)
	}
}

func (a *app) compareCommand() *cobra.Command {
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:     "compare A B",
		Short:   "Compare two runs on the tasks that they share, and list those that flipped",
		Long:    "Each is a baseline's name, a run's id, or a sweep's name for its newest run. Differences are B less A.",
		Example: "  assay compare main latest",
		Args:    arguments(2, 2, "two runs; `assay status` lists them"),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return a.completeRuns(cmd, args[min(1, len(args)):], typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			first, err := a.baselineOrRun(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			second, err := a.baselineOrRun(cmd.Context(), args[1])
			if err != nil {
				return err
			}
			c, err := compare.Runs(first, second)
			if err != nil {
				return err
			} else if asJSON {
				return report.JSON(os.Stdout, c)
			}
			c.Text(os.Stdout, full)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&full, "full", false, "print all metrics and all flipped tasks")
	return cmd
}

func (a *app) baselineOrRun(ctx context.Context, ref string) (*results.Scorecard, error) {
	l, err := a.ledger(ctx)
	if err != nil {
		return nil, err
	}
	if run, err := l.Baseline(ctx, ref); err == nil {
		ref = run.ID
	} else if !errors.Is(err, ledger.ErrNotFound) {
		return nil, err
	}
	return a.scorecard(ctx, []string{ref})
}

func (a *app) rescoreCommand() *cobra.Command {
	var clones cloneFlags
	var output reportFlags
	cmd := &cobra.Command{
		Use:   "rescore [RUN [SWEEP]]",
		Short: "Score a run's stored outcomes anew, running nothing",
		Long: `Without a sweep, it prints the run's scorecard as this assay computes it, and refreshes the SQL views.
With one, it makes a new run of the same answers under that sweep's present truth, gates and
baselines. The old run stays as it is. The exit status is that of run.`,
		Example: "  assay rescore nightly\n  assay rescore nightly sweep.yaml",
		Args:    arguments(0, 2, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var s *sweep.Sweep
			if len(args) == 2 {
				if s, err = sweep.Load(args[1]); err != nil {
					return err
				}
			}
			l, run, err := a.findRun(cmd.Context(), args)
			if err == nil && s != nil {
				run.ID, err = a.rescore(cmd.Context(), l, run, s, clones)
			}
			if err != nil {
				return err
			}
			return a.conclude(cmd.Context(), run.ID, output)
		},
	}
	clones.register(cmd)
	output.register(cmd)
	return cmd
}

// rescore copies a run under a sweep's truth and gates, and returns the copy's id.
func (a *app) rescore(ctx context.Context, l *ledger.Ledger, run ledger.Run, s *sweep.Sweep, clones cloneFlags) (string, error) {
	draft, err := a.compile(ctx, s, &sweepFlags{cloneFlags: clones, workerFlags: workerFlags{slots: 1}, rehearse: run.Rehearsal})
	if err != nil {
		return "", err
	}
	stored, err := l.Plan(ctx, run.ID)
	if err != nil {
		return "", err
	}
	var tasks []*ledger.Task
	err = l.EachTask(ctx, run.ID, func(t *ledger.Task) error {
		t.Jobs, tasks = nil, append(tasks, t)
		return nil
	})
	if err != nil {
		return "", err
	}
	rescored, err := plan.Rescore(run.ID, stored, tasks, draft.Plan)
	if err == nil {
		err = results.FixBaselines(ctx, l, rescored.Plan)
	}
	if err != nil {
		return "", err
	}
	id, err := l.Rescore(ctx, run.ID, rescored)
	if err == nil {
		a.console.sayf("run %s is run %s, rescored", id, run.ID)
	}
	return id, err
}
