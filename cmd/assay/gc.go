package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/api"
)

const day = 24 * time.Hour

// age is a flag's duration, which may be given in days.
type age time.Duration

func (*age) Type() string { return "age" }

func (a *age) String() string {
	if d := time.Duration(*a); d%day != 0 {
		return d.String()
	}
	return fmt.Sprintf("%dd", time.Duration(*a)/day)
}

func (a *age) Set(text string) error {
	d, err := time.ParseDuration(text)
	if number, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		d = time.Duration(days) * day
	}
	if err != nil || d < 0 {
		return errors.New("give an age such as 30d, 12h or 0")
	}
	*a = age(d)
	return nil
}

func (a *app) gcCommand() *cobra.Command {
	c := ledger.Collection{OlderThan: 30 * day, Grace: day}
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Free space by removing old logs, checkpoints and unused files",
		Long: `It is safe to use while jobs run. It keeps scorecards, the transcripts and patches of scored rollouts,
baselines, schedules, unfinished runs and cached paid results. Runs are removed only with --runs.`,
		Example: "  assay gc --dry-run\n  assay gc --older-than 180d --runs",
		Args:    arguments(0, 0, ""), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			done, err := ask(cmd.Context(), a, api.Collect, c)
			if err != nil {
				return err
			}
			return a.print(done, func() { printCollected(c, done) })
		},
	}
	cmd.Flags().Var((*age)(&c.OlderThan), "older-than", "clean up runs that ended at least this long ago")
	cmd.Flags().Var((*age)(&c.Grace), "grace", "keep data newer than this, which may be an upload in progress")
	cmd.Flags().BoolVar(&c.Runs, "runs", false, "also remove old runs and their scorecards, unless they are still needed")
	cmd.Flags().BoolVar(&c.DryRun, "dry-run", false, "only print what would be removed")
	a.output.registerJSON(cmd)
	return cmd
}

func printCollected(c ledger.Collection, done ledger.Collected) {
	var table term.Table
	for _, run := range done.Runs {
		table.Add("remove", run.ID, term.Brief(run.Name, 40))
	}
	for _, run := range done.Kept {
		table.Add("keep", run.ID, term.Brief(run.Name, 40), run.Because)
	}
	table.Print(os.Stdout, "")
	text := "Removed "
	if c.DryRun {
		text = "Would remove "
	}
	if c.Runs {
		text += term.Count(len(done.Runs), "run") + ", "
	}
	fmt.Printf("%s%s and %s (%s).\n",
		text, term.Count(done.Checkpoints, "checkpoint"), term.Count(done.Blobs, "blob"), units.HumanSize(float64(done.Bytes)))
	if done.Recent > 0 {
		fmt.Printf("Kept because they are newer than the --grace of %s: %s.\n", (*age)(&c.Grace), term.Count(done.Recent, "blob"))
	}
}
