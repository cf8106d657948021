package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

// addCommands adds every subcommand, under the headings of `assay --help` and in the order of use.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, c := range commands {
			c.GroupID = title
			root.AddCommand(c)
		}
	}
	group("Get started:", a.demoCommand(), a.initCommand(), a.doctorCommand(), a.corpusCommand())
	group("Run a sweep:", a.tryCommand(), a.planCommand(), a.runCommand(), a.tuneCommand(), a.pauseCommand(), a.cancelCommand(),
		a.resumeCommand(), a.retryCommand())
	group("Inspect a run:", a.statusCommand(), a.reportCommand(), a.rolloutsCommand(), a.showCommand(), a.logsCommand(), a.uiCommand(),
		a.psqlCommand())
	group("Check and compare results:", a.gateCommand(), a.baselineCommand(), a.compareCommand(), a.rescoreCommand(),
		a.auditCommand(), a.edgesCommand(), a.scoreCommand())
	group("Move and remove runs:", a.exportCommand(), a.importCommand(), a.gcCommand())
	group("Run on several machines (a fleet):", a.serveCommand(), a.workerCommand(), a.workersCommand(), a.scheduleCommand(), readyCommand())
	root.AddCommand(&cobra.Command{
		Use: "version", Short: "Print Assay's version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("assay", assayVersion()) },
	})
}
