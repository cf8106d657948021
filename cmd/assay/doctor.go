package main

import (
	"cmp"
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
)

// What a check can find.
const (
	statusOK = "ok"
	// statusWarning is for a part that only some sweeps need, or that the first run provides.
	statusWarning = "warning"
	// statusFailed means that no run could start.
	statusFailed = "failed"
)

// result is the state of one part.
type result struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Version string `json:"version,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Fix     string `json:"mend,omitempty"`
}

// check looks at a part, or at several of a kind. It installs nothing and starts no server.
type check func(context.Context) []result

// checks run side by side, and are printed in this order.
func (a *app) checks() []check {
	if a.env.Remote() {
		return []check{one(checkGit), one(a.checkHome), a.checkServer}
	}
	return []check{
		one(checkGit), one(a.checkHome), one(a.checkPostgres), one(a.checkNATS), one(a.checkDotnet), a.checkFeeds, one(a.checkKey),
		a.checkSandbox,
	}
}

func one(look func(context.Context) result) check {
	return func(ctx context.Context) []result { return []result{look(ctx)} }
}

const checkTimeout = time.Minute

func (a *app) doctorCommand() *cobra.Command {
	var model string
	trial := sweepFlags{workerFlags: oneSlot}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, and suggest a fix for each problem",
		Long: `The exit status is 1 only if no run could start, or if the --model check fails. A missing part that only some
sweeps need is a warning.`,
		Args: arguments(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			results := examine(cmd.Context(), a.checks())
			if model != "" {
				results = append(results, a.checkModel(cmd.Context(), model, &trial))
			}
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			ready := !slices.ContainsFunc(results, func(f result) bool { return f.Status == statusFailed })
			value := map[string]any{"version": assayVersion(), "ready": ready, "checks": results}
			err := a.print(value, func() { printResults(results, ready) })
			return cmp.Or(err, exitError.unless(ready))
		},
	}
	a.output.registerJSON(cmd)
	cmd.Flags().StringVar(&model, "model", "", "also test the API key with one small billed request; --model=`NAME` picks the model")
	cmd.Flags().Lookup("model").NoOptDefVal = trialModel
	cmd.Flags().StringVar(&trial.Sandbox, "sandbox", "", "where --model runs Claude Code: `docker|process` (default docker)")
	return cmd
}

func examine(ctx context.Context, checks []check) []result {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	found := make([][]result, len(checks))
	var done sync.WaitGroup
	for i, look := range checks {
		done.Go(func() { found[i] = look(ctx) })
	}
	done.Wait()
	results := slices.Concat(found...)
	for i, f := range results {
		results[i].Detail = git.Redact(strings.Join(strings.Fields(f.Detail), " "))
	}
	return results
}

func printResults(results []result, ready bool) {
	var table term.Table
	for _, f := range results {
		table.Add(f.Status, f.Name, strings.Trim(f.Version+" · "+f.Detail, " ·"))
		if f.Fix != "" {
			table.Add("", "", "→ "+f.Fix)
		}
	}
	table.Print(os.Stdout, "")
	if ready {
		fmt.Println("\nA run can start.")
	} else {
		fmt.Println("\nNo run can start until the failed checks are fixed.")
	}
}
