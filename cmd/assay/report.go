package main

import (
	"context"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/orchestrator/api"
	"assay/results/report"
)

// cacheAndReport reports a run whose outcomes have changed, and refreshes what the SQL views show of it.
func (a *app) cacheAndReport(ctx context.Context, id string) (api.Reported, error) {
	reported, err := ask(ctx, a, api.Conclude, a.output.request(api.RunRef{Run: id}))
	if reported.Warning != "" {
		a.say(reported.Warning)
	}
	return reported, err
}

func (a *app) reportCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Print a run's scorecard",
		Long:  runHelp + "The scorecard is computed from stored results, so the run may be unfinished.",
		Example: "  assay report nightly -o scorecard.html\n  assay report --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n" +
			"  assay report --tasks -o tasks.csv",
		Args: arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if schema {
				if len(args) > 0 || (a.output.format != "" && !a.output.json) {
					return fault.Inputf("--schema is JSON, and the same for every run; give it no run and no other format")
				}
				return a.output.deliver(report.Schema)
			}
			reported, err := ask(cmd.Context(), a, api.Report, a.output.request(runRef(args)))
			if err != nil {
				return err
			}
			return a.output.write(reported)
		},
	}
	a.output.register(cmd)
	cmd.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema of a scorecard")
	return cmd
}

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show JOB",
		Short: "Print a job's answer, hits, misses, attempts and logs",
		Long:  "JOB is " + jobsHelp + ".",
		Args:  arguments(1, 1, jobsHelp), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: withJob(a.showJob),
	}
	a.output.registerPlain(cmd)
	return cmd
}

const jobsHelp = "a job's number; `assay status RUN --jobs` lists them"

// withJob returns the RunE of a command whose argument is a job's number.
func withJob(run func(context.Context, int64) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		id, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return fault.Inputf("%q is not %s", args[0], jobsHelp)
		}
		return run(cmd.Context(), id)
	}
}

func (a *app) showJob(ctx context.Context, id int64) error {
	shown, err := ask(ctx, a, api.Show, api.JobRequest{Job: id, Full: a.output.full})
	if err != nil {
		return err
	}
	if a.output.json {
		return a.output.deliver(func(w io.Writer) error { return report.JSON(w, shown.Job) })
	}
	return a.output.deliver(verbatim(shown.Text))
}
