package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"assay/orchestrator/api"
	"assay/results"
	"assay/results/report"
)

func (a *app) rolloutsCommand() *cobra.Command {
	var in api.RolloutRequest
	cmd := &cobra.Command{
		Use:   "rollouts [RUN]",
		Short: "List a run's rollouts, each with its verdict, reason, cost and the tools that it used",
		Long:  runHelp + `A rollout is listed if it meets all the filters. "assay show JOB" prints its transcript, patch and tests.`,
		Example: "  assay rollouts nightly --arm mine --verdict failed --tool any\n  assay rollouts --reason no_edit\n" +
			"  assay rollouts -o rollouts.csv",
		Args: arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			in.RunRef = runRef(args)
			list, err := ask(cmd.Context(), a, api.Rollouts, in)
			if err != nil {
				return err
			}
			if list.Rehearsal {
				a.say(results.RehearsalNote)
			}
			return a.output.deliver(func(w io.Writer) error {
				switch {
				case a.output.json:
					return report.JSON(w, list)
				case a.output.format == "csv":
					return report.RolloutsCSV(w, list.Run, list.Rehearsal, list.Rollouts)
				case len(list.Rollouts) == 0:
					a.sayf("run %s has no such rollouts", list.Run)
				default:
					report.RolloutTable(list.Rollouts).Print(w, "")
				}
				return nil
			})
		},
	}
	a.output.registerJSON(cmd)
	a.output.registerFormats(cmd, []string{"text", "json", "csv"})
	flags := cmd.Flags()
	flags.StringVar(&in.Suite, "suite", "", "only this suite's")
	flags.StringVar(&in.Arm, "arm", "", "only this arm's; a name without [...] stands for all its variants")
	flags.StringVar(&in.Repo, "repo", "", "only those in this repository")
	flags.StringVar(&in.Task, "task", "", "only this task's")
	flags.StringVar(&in.Verdict, "verdict", "", "only those with this verdict: "+strings.Join(results.RolloutVerdicts, ", "))
	flags.StringVar(&in.Reason, "reason", "", "only those with this reason, such as limit, no_edit, other_files, compile or tests")
	flags.StringVar(&in.Tool, "tool", "", `only those that used this: SERVER, SERVER/TOOL, "skill NAME" and so on, any, or none`)
	return cmd
}
