package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/local"
	"assay/internal/term"
	"assay/orchestrator/api"
)

// app is what commands share.
type app struct {
	console
	env     local.Env
	local   *local.Runtime
	client  *api.Client
	output  reportFlags
	verbose bool
	// parsed says that the command line was accepted.
	parsed bool
	// onFleet says that the command only follows a run that others work on.
	onFleet bool
}

// completeRuns offers the newest runs to the shell.
func (a *app) completeRuns(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var offers []cobra.Completion
	dir, _ := a.env.Home()
	// Pressing tab must not create or download a database.
	_, err := os.Stat(filepath.Join(dir, "postgres"))
	if len(args) > 0 || (err != nil && a.env.DatabaseURL == "" && !a.env.Remote()) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx := cmd.Context()
	if a.env.Remote() { // nor wait for a server that is away
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
	}
	runs, _ := ask(ctx, a, api.Runs, api.Newest{Limit: 50})
	for _, run := range runs {
		offers = append(offers, cobra.CompletionWithDesc(run.ID, term.Brief(run.Name, 40)+", "+run.State))
	}
	baselines, _ := ask(ctx, a, api.Baselines, api.None{})
	for _, b := range baselines {
		offers = append(offers, cobra.CompletionWithDesc(b.Name, "baseline, run "+b.Run))
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeSweeps(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return []cobra.Completion{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
}
