package main

import (
	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
)

func (a *app) cancelCommand() *cobra.Command {
	return a.stopCommand(ledger.RunCancelled, &cobra.Command{
		Use:   "cancel RUN",
		Short: "Stop a run, keeping all that it has done",
		Long:  "Its running jobs are interrupted, and the unfinished ones count as skipped until `assay resume`.",
	})
}

func (a *app) pauseCommand() *cobra.Command {
	return a.stopCommand(ledger.RunPaused, &cobra.Command{
		Use:   "pause RUN",
		Short: "Start no more of a run's jobs",
		Long:  "Running jobs go on to their end, and a rollout to the end of its turn. `assay resume`, or the same `assay run`, continues it.",
	})
}

// stopCommand completes a command that puts an unfinished run into a state, which is also its reason.
func (a *app) stopCommand(state string, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1, "a run's id or a sweep's name; `assay status` lists them"), a.completeRuns
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		l, run, err := a.findRun(cmd.Context(), args)
		if err != nil {
			return err
		}
		stopped, err := l.Stop(cmd.Context(), run.ID, state, &proto.Skip{Reason: state, Detail: "stopped by `" + cmd.CommandPath() + "`"})
		switch {
		case err != nil:
			return err
		case !stopped && run.State != state:
			return fault.Inputf("run %s has ended, so there is nothing to %s", run.ID, cmd.Name())
		}
		a.console.sayf("run %s is %s; `assay resume %[1]s` continues it", run.ID, state)
		return nil
	}
	return cmd
}
