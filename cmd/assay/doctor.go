package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/git"
	"assay/internal/term"
	"assay/results/report"
)

// What a check can find.
const (
	statusOK = "ok"
	// statusWarning is for a part that only some sweeps need, or that the first run provides.
	statusWarning = "warning"
	// statusFailed means that no run could start.
	statusFailed = "failed"
)

// finding is the state of one part.
type finding struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Version string `json:"version,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Mend    string `json:"mend,omitempty"`
}

// check looks at a part, or at several of a kind. It installs nothing and starts no server.
type check func(context.Context) []finding

// checks run side by side, and are printed in this order.
func (a *app) checks() []check {
	if isRemote() {
		return []check{one(checkGit), one(checkHome), a.checkServer}
	}
	return []check{one(checkGit), one(checkHome), one(checkPostgres), one(checkNATS), one(checkDotnet), checkFeeds, one(checkKey), a.checkSandbox}
}

func one(look func(context.Context) finding) check {
	return func(ctx context.Context) []finding { return []finding{look(ctx)} }
}

const checkTimeout = time.Minute

func (a *app) doctorCommand() *cobra.Command {
	var asJSON bool
	var model string
	trial := sweepFlags{workerFlags: workerFlags{slots: 1}}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, and how to mend what is not",
		Long:  "Doctor exits with 1 only if no run could start, or if --model fails. A part that only some sweeps need is a warning.",
		Args:  arguments(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := examine(cmd.Context(), a.checks())
			if model != "" {
				findings = append(findings, a.checkModel(cmd.Context(), model, &trial))
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			ready := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == statusFailed })
			if !asJSON {
				printFindings(findings, ready)
			} else if err := report.JSON(os.Stdout, map[string]any{"version": assayVersion(), "ready": ready, "checks": findings}); err != nil {
				return err
			}
			if !ready {
				return exitStatus(exitError)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&model, "model", "", "also send one small paid request, by the way that rollouts take; --model=`NAME` picks the model")
	cmd.Flags().Lookup("model").NoOptDefVal = trialModel
	cmd.Flags().StringVar(&trial.sandbox, "sandbox", "", "where --model runs Claude Code: `docker|process` (default docker)")
	return cmd
}

func examine(ctx context.Context, checks []check) []finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	found := make([][]finding, len(checks))
	var done sync.WaitGroup
	for i, look := range checks {
		done.Go(func() { found[i] = look(ctx) })
	}
	done.Wait()
	findings := slices.Concat(found...)
	for i, f := range findings {
		findings[i].Detail = git.Redact(strings.Join(strings.Fields(f.Detail), " "))
	}
	return findings
}

func printFindings(findings []finding, ready bool) {
	var table term.Table
	for _, f := range findings {
		table.Add(f.Status, f.Name, strings.Trim(f.Version+" · "+f.Detail, " ·"))
		if f.Mend != "" {
			table.Add("", "", "→ "+f.Mend)
		}
	}
	table.Print(os.Stdout, "")
	if ready {
		fmt.Println("\nA run can start.")
	} else {
		fmt.Println("\nNo run can start until what failed is mended.")
	}
}
