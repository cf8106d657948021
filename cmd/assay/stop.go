package main

import (
	"github.com/spf13/cobra"

	"assay/internal/ledger"
	"assay/orchestrator/api"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.stopCommand(api.Cancel, &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a run now, and keep its results so far",
		Long:  `Running jobs are interrupted. Unfinished jobs count as skipped until you run "assay resume".`,
	})
}

func (a *app) pauseCommand() *cobra.Command {
	return a.stopCommand(api.Pause, &cobra.Command{
		Use:   "pause RUN",
		Short: "Stop starting a run's jobs",
		Long: `Running jobs finish, and an agent finishes its current turn. Continue with "assay resume", or with the same
"assay run" command.`,
	})
}

// stopCommand completes a command that stops an unfinished run.
func (a *app) stopCommand(stop api.Op[api.RunRef, ledger.Run], cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1, "a run's id or a sweep's name; `assay status` lists them"), a.completeRuns
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		run, err := ask(cmd.Context(), a, stop, runRef(args))
		if err == nil {
			a.sayf("run %s is %s; `assay resume %[1]s` continues it", run.ID, run.State)
		}
		return err
	}
	return cmd
}
