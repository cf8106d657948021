package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"assay/orchestrator/api"
	"assay/results/imported"
)

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Import an archive or Fuse benchmark results as a run, and print its scorecard",
		Long: `FILE is one archive from "assay export", or a result file of Fuse's loop, localize, review, agent or peers
suite. Several result files become the suites of one run. Importing the same results again gives the same run.`,
		Example: "  assay import loop.json\n  assay import localize.json review.json --json",
		Args:    arguments(1, math.MaxInt, "a result file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			run, err := a.restoreArchive(ctx, args)
			if err == nil && run == "" {
				run, err = a.importResults(ctx, args)
			}
			if err != nil {
				return err
			}
			reported, err := a.cacheAndReport(ctx, run)
			if err != nil {
				return err
			}
			return a.output.write(reported)
		},
	}
	a.output.register(cmd)
	return cmd
}

// importResults stores result files as a run, and returns its id.
func (a *app) importResults(ctx context.Context, files []string) (string, error) {
	run, err := imported.Read(files)
	if err != nil {
		return "", err
	}
	run.Plan.AssayVersion = assayVersion()
	stored, err := ask(ctx, a, api.Import, run)
	if err == nil && !stored.Added {
		a.sayf("these results were imported before, as run %s", run.ID)
	}
	return run.ID, err
}
