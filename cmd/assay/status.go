package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/proto"
	"assay/results"
	"assay/results/report"
)

func (a *app) statusCommand() *cobra.Command {
	var jobs bool
	var limit uint16
	cmd := &cobra.Command{
		Use:   "status [RUN]",
		Short: "List the runs, or show one run's progress",
		Args:  arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if jobs {
				return a.listJobs(ctx, runRef(args))
			} else if len(args) == 0 {
				return a.listRuns(ctx, limit)
			}
			status, err := ask(ctx, a, api.Status, runRef(args))
			if err != nil {
				return err
			}
			return a.print(status, func() { printStatus(status) })
		},
	}
	a.output.registerJSON(cmd)
	cmd.Flags().BoolVar(&jobs, "jobs", false, "list the run's jobs")
	cmd.Flags().Uint16Var(&limit, "limit", 20, "how many runs to list")
	return cmd
}

func printStatus(status ledger.Status) {
	fmt.Printf("%s · run %s · %s\n", term.Line(status.Name), status.ID, status.Word())
	if status.Detail != "" {
		fmt.Println(term.Brief(status.Detail, 600))
	}
	fmt.Println(report.Progress(status))
	for _, wait := range status.Waits[min(1, len(status.Waits)):] {
		fmt.Println(report.Waiting(wait))
	}
	fmt.Println()
	printCounts(status.Counts, []any{"scored", "lost", "skipped", "running", "pending"},
		func(t ledger.Tally) []any { return []any{t.Scored, t.Lost, t.Skipped, t.Running, t.Pending} })
}

func (a *app) listRuns(ctx context.Context, limit uint16) error {
	runs, err := ask(ctx, a, api.Runs, api.Newest{Limit: limit})
	if err != nil {
		return err
	}
	runs = runs[:min(len(runs), int(limit))] // to the API, 0 means its default
	statuses, table := make([]ledger.Status, len(runs)), term.Table{{"run", "sweep", "started", "state", "progress"}}
	for i, run := range runs {
		statuses[i], err = ask(ctx, a, api.Status, api.RunRef{Run: run.ID})
		if err != nil {
			return err
		}
		table.Add(run.ID, run.Name, run.CreatedAt.Local().Format(time.DateTime), statuses[i].Word(), report.Progress(statuses[i]))
	}
	return a.printList(statuses, table, "There are no runs yet. Start one with `assay run SWEEP`, or try `assay demo`.")
}

func (a *app) listJobs(ctx context.Context, run api.RunRef) error {
	jobs, err := ask(ctx, a, api.Jobs, run)
	if err != nil {
		return err
	}
	return a.print(jobs, func() { printJobs(jobs) })
}

func printJobs(jobs []*results.Job) {
	table := term.Table{{"job", "suite", "task", "step", "arm", "rollout", "status", "reason"}}
	for _, j := range jobs {
		table.Add(j.Job, j.Suite, j.Task, j.Step, j.Arm, j.Rollout, j.Status, j.Reason)
	}
	table.Print(os.Stdout, "")
}

// printCounts prints a row for each suite, arm and step, and then why jobs were lost or skipped.
func printCounts(counts []ledger.Count, headings []any, cells func(ledger.Tally) []any) {
	var table term.Table
	table.Add(append([]any{"suite", "arm", "step", "jobs"}, headings...)...)
	for group := range ledger.ByStep(counts) {
		first, t := group[0], ledger.TallyOf(group)
		table.Add(append([]any{first.Suite, first.Arm, first.Step, t.Planned}, cells(t)...)...)
	}
	table.Print(os.Stdout, "  ")
	separator := "\n"
	for _, c := range counts {
		if c.Reason != "" {
			whose := cmp.Or(c.Arm, c.Step)
			if c.Step == proto.StepGrade { // or its line would repeat its edit's
				whose += " grading"
			}
			fmt.Printf("%s  %s, %s: %d %s (%s): %s\n",
				separator, term.Line(c.Suite), term.Line(whose), c.Jobs, c.Status, c.Reason, term.Failure(c.Detail, 300))
			separator = ""
		}
	}
}
