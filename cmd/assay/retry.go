package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/orchestrator/api"
)

// lostFilter keeps the lost jobs that have one of the wanted values, or all if none is wanted.
type lostFilter struct {
	flag   string
	of     func(ledger.LostJob) string
	wanted []string
}

func (a *app) retryCommand() *cobra.Command {
	var flags reviveFlags
	filters := []*lostFilter{
		{flag: "reason", of: func(j ledger.LostJob) string { return j.Reason }},
		{flag: "arm", of: func(j ledger.LostJob) string { return j.Arm }},
		{flag: "repo", of: func(j ledger.LostJob) string { return j.Repo }},
	}
	cmd := &cobra.Command{
		Use:   "retry RUN",
		Short: "Run a run's lost jobs again, and the jobs that were skipped for them",
		Long: "RUN is a run's id, or a sweep's name for its newest run. Nothing that was scored is repeated, so a lost\n" +
			"grading costs no rollout. A run that is unfinished also goes on with its other jobs.",
		Example: "  assay retry nightly\n  assay retry nightly --reason crash --arm fuse --repo Scrutor",
		Args:    arguments(1, 1, "a run's id or a sweep's name; `assay status` lists them"), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := ask(cmd.Context(), a, api.FindRun, runRef(args))
			if err != nil {
				return err
			}
			lost, err := ask(cmd.Context(), a, api.Lost, api.RunRef{Run: run.ID})
			if err != nil {
				return err
			}
			if len(lost) == 0 {
				a.console.sayf("run %s has no lost jobs; `assay resume %[1]s` is for skipped and unfinished ones", run.ID)
				return a.conclude(cmd.Context(), run.ID, flags.output)
			}
			jobs, err := pickLost(lost, filters)
			if err != nil {
				return err
			}
			return a.revive(cmd, run, &flags, jobs)
		},
	}
	flags.register(cmd)
	for _, f := range filters {
		cmd.Flags().StringArrayVar(&f.wanted, f.flag, nil, fmt.Sprintf("only the jobs with this `%s`; may be repeated", f.flag))
	}
	return cmd
}

// pickLost refuses a value that picks nothing, since that is more likely a slip than a wish.
func pickLost(lost []ledger.LostJob, filters []*lostFilter) (jobs []int64, err error) {
	var given []string
	for _, f := range filters {
		var values []string
		for _, j := range lost {
			if value := f.of(j); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		for _, wanted := range f.wanted {
			if !slices.Contains(values, wanted) {
				return nil, fault.Inputf("no lost job has the %s %q; %s", f.flag, wanted, strict.Suggest(wanted, values))
			}
			given = append(given, "--"+f.flag+" "+wanted)
		}
	}
	for _, j := range lost {
		if !slices.ContainsFunc(filters, func(f *lostFilter) bool { return len(f.wanted) > 0 && !slices.Contains(f.wanted, f.of(j)) }) {
			jobs = append(jobs, j.ID)
		}
	}
	if len(jobs) == 0 {
		return nil, fault.Inputf("no lost job fits all of %s; leave one out", strings.Join(given, " "))
	}
	return jobs, nil
}
