package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results"
	"assay/results/gate"
	"assay/results/report"
)

// gateStatus is the exit status that a scorecard's gates call for, or nil if all pass.
func gateStatus(card *results.Scorecard) error {
	switch gate.Overall(card.Gates) {
	case gate.Fail:
		return exitGateFailed
	case gate.Inconclusive:
		return exitIncomplete
	}
	return nil
}

func (a *app) gateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate [RUN]",
		Short: "Check a run against its sweep's gates (pass or fail thresholds)",
		Long:  runHelp + "The exit status is 0 if all gates pass, 3 if any fails, and otherwise 4 if any is inconclusive.",
		Args:  arguments(0, 1, ""), ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			card, err := ask(cmd.Context(), a, api.Scorecard, runRef(args))
			switch {
			case err != nil:
				return err
			case len(card.Gates) == 0:
				return fault.Inputf("run %s has no gates; add gates: to its sweep, and check it with `assay rescore %[1]s SWEEP`", card.Run)
			case a.output.json:
				err = report.JSON(os.Stdout, map[string]any{
					"format": results.Format, "run": card.Run, "verdict": gate.Overall(card.Gates), "gates": card.Gates,
				})
			default:
				fmt.Printf("%s · run %s\n", term.Line(card.Name), card.Run)
				report.Gates(os.Stdout, card.Gates)
			}
			return cmp.Or(err, gateStatus(card))
		},
	}
	a.output.registerJSON(cmd)
	return cmd
}

func (a *app) baselineCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List the baselines", Args: arguments(0, 0, ""),
		RunE: func(cmd *cobra.Command, _ []string) error {
			baselines, err := ask(cmd.Context(), a, api.Baselines, api.None{})
			if err != nil {
				return err
			}
			table := term.Table{{"baseline", "run", "sweep", "set"}}
			for _, b := range baselines {
				table.Add(b.Name, b.Run, term.Brief(b.Sweep, 40), b.SetAt.Local().Format(time.DateTime))
			}
			return a.printList(baselines, table, "there are no baselines; name one with `assay baseline set NAME RUN`")
		},
	}
	a.output.registerJSON(list)
	cmd := &cobra.Command{Use: "baseline", Short: "Manage baselines: named runs that gates compare later runs with"}
	cmd.AddCommand(list, &cobra.Command{
		Use:     "set NAME [RUN]",
		Short:   "Make a finished run the baseline with this name",
		Long:    runHelp + "Runs that have already started keep their baseline.",
		Example: "  assay baseline set main nightly",
		Args:    arguments(1, 2, "a name for the baseline, and a run"), RunE: a.setBaseline,
	})
	return cmd
}

func (a *app) setBaseline(cmd *cobra.Command, args []string) error {
	naming := api.Naming{RunRef: runRef(args[1:]), Name: args[0]}
	if err := naming.Check(); err != nil {
		return err
	}
	run, err := ask(cmd.Context(), a, api.SetBaseline, naming)
	if err == nil {
		a.sayf("baseline %s is run %s", naming.Name, run.ID)
	}
	return err
}
