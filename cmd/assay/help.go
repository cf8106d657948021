package main

import (
	"slices"

	"github.com/spf13/cobra"
)

// helpGroups are the headings of `assay --help`, with their commands in the order of use.
var helpGroups = []struct {
	title    string
	commands []string
}{
	{"Begin:", []string{"demo", "init", "doctor", "corpus"}},
	{"Run a sweep:", []string{"try", "plan", "run", "tune", "pause", "cancel", "resume", "retry"}},
	{"Look at a run:", []string{"status", "report", "show", "logs", "ui", "psql"}},
	{"Judge and compare:", []string{"gate", "baseline", "compare", "rescore", "edges", "score"}},
	{"Move and remove runs:", []string{"export", "import", "gc"}},
	{"Run a fleet:", []string{"serve", "worker", "workers", "schedule", "health"}},
}

// groupCommands orders the root's commands by helpGroups. Cobra lists any other after them.
func groupCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	all := slices.Clone(root.Commands())
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, name := range group.commands {
			if i := slices.IndexFunc(all, func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
				all[i].GroupID = group.title
				root.RemoveCommand(all[i])
				root.AddCommand(all[i])
			}
		}
	}
}
