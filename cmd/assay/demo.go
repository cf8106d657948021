package main

import (
	"github.com/spf13/cobra"

	"assay/examples"
)

func (a *app) demoCommand() *cobra.Command {
	var flags sweepFlags
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run a small benchmark on the bundled sample repository",
		Long: "The demo needs no API key and no network, and skips tools that are not installed. It runs this sweep:" + "\n\n" +
			string(examples.Demo),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := parseSweep("demo.yaml", examples.Demo)
			if err != nil {
				return err
			}
			return a.runSweep(cmd.Context(), s, &flags)
		},
	}
	flags.workerFlags.register(cmd)
	flags.registerFresh(cmd)
	a.output.register(cmd)
	return cmd
}
