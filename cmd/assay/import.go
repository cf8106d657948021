package main

import (
	"math"
	"os"

	"github.com/spf13/cobra"

	"assay/results/imported"
)

func (a *app) importCommand() *cobra.Command {
	var output reportFlags
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Store result files of Fuse's harness as a run, and print its scorecard",
		Long: "FILE is a result of Fuse's loop, localize, review, agent or peers suite. Several files become the suites of one run.\n" +
			"Importing the same results again gives the same run.",
		Example: "  assay import loop.json\n  assay import localize.json review.json --json",
		Args:    arguments(1, math.MaxInt, "a result file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := imported.Read(args)
			if err != nil {
				return err
			}
			run.Plan.AssayVersion = assayVersion()
			l, err := a.ledger(ctx)
			if err != nil {
				return err
			}
			added, err := l.Import(ctx, run)
			if err != nil {
				return err
			}
			if !added {
				a.console.sayf("these results were imported before, as run %s", run.ID)
			}
			card, err := a.scorecard(ctx, []string{run.ID})
			if err != nil {
				return err
			}
			return output.write(os.Stdout, card)
		},
	}
	output.register(cmd)
	return cmd
}
