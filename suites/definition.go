// Package suites says what a suite is, and has what the suites share. Each family of suites is a folder below it.
// The engine finds a suite's [Definition] by name, and knows nothing else about it.
package suites

import (
	"context"
	"maps"
	"slices"

	"assay/corpus"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
)

// Definition is one suite. Name, Arms, Settings, Tasks and Jobs are required.
type Definition struct {
	Name string
	// About says in a sentence what it asks.
	About string
	// Internal says that Assay plans it for its own use, and lists it nowhere.
	Internal bool

	// Arms are its built-in arms, Kinds the kinds of arm that can answer, and Agent the defaults of its agents.
	Arms  *sweep.ArmSet
	Kinds []string
	Agent sweep.Arm
	// ArmsOptional says that an entry may list no arms.
	ArmsOptional bool

	// Keys are the fields of [sweep.Suite] that it takes, besides those that every suite takes.
	Keys []string
	// Options points to a struct with its other keys and their defaults. An entry's Options is a copy with the values given.
	Options any
	// Read checks an entry when the sweep is loaded, and reads the files that it names.
	Read func(*sweep.Sweep, *sweep.Suite) error
	// Settings fills in the plan's suite from the entry.
	Settings func(*sweep.Suite, *proto.Suite)
	// Resolve checks and completes the suite once it has its arms.
	Resolve func(*sweep.Sweep, *sweep.Suite, *proto.Suite) error
	// Minimums gives the suite the sweep's minimums.
	Minimums func(*sweep.Sweep, *proto.Suite, ArmResolver) error

	// CheckCorpus checks the entry against the names of all repositories.
	CheckCorpus func(*sweep.Suite, []string) error
	// Repos narrows the repositories that the entry selects, or replaces them by snapshots.
	Repos func(*sweep.Suite, []*corpus.Repo) ([]*corpus.Repo, error)
	// Tasks makes one repository's tasks, in the corpus's order. Finish completes each one that is selected.
	Tasks  func(context.Context, *Repository, *sweep.Suite, *proto.Suite) ([]*proto.Task, error)
	Finish func(context.Context, *Repository, *sweep.Suite, *proto.Task) error
	// Review sees the selected tasks together, once they are finished.
	Review func(*sweep.Suite, *proto.Suite)
	// NoTasks says why it could have no tasks and how to fix that, if the cause is not a lack of changes.
	NoTasks string
	// PerChange says that Tasks makes one of each change, so a corpus tells their number before it is mirrored.
	PerChange bool
	// PrefersStatement says that a change is asked with its statement, if it has one.
	PrefersStatement bool
	// NamesAbsent says that its notes name the paths of the truth that are not in the tree. `assay plan` prints them.
	NamesAbsent bool

	// Jobs drafts a task's jobs.
	Jobs func(*Drafter)
	// Graded says that a rollout is two jobs, after one that verifies its task.
	Graded bool
	// Grows reports whether the jobs depend on what the preparing jobs find. Grow is then called in place of Jobs:
	// at the start, and whenever the suite's jobs are all done and Waits is false, until it says that no more will come.
	Grows func(*proto.Plan, *proto.Suite) bool
	Grow  func(*Growth) (more bool)
	Waits func(*proto.Plan, *proto.Suite) bool
	// Outline changes a copy of the suite into one that does not grow and has all the tasks that it could come to.
	Outline func(*proto.Suite)
	// Yields counts the tasks that its preparing jobs could yield. Such a suite takes its own sample of them.
	Yields func(*proto.Suite) int

	// Scorer scores its rollouts, and Imported those that another harness recorded. A suite without metrics has neither.
	Scorer, Imported func(*proto.Suite) score.Scorer
	// Summary collects what it reports beside the means.
	Summary func(*proto.Suite) Summary
	// Layout is the main table of its report.
	Layout Layout
	// Breakdowns are labels. A short report splits the tasks by the first one that they have.
	Breakdowns []string
	// Edits says that its answers are patches, which tests grade.
	Edits bool
	// NotesIndexModes says that the report tells how well each tool understood the trees.
	NotesIndexModes bool
}

// ArmResolver returns the arm that a sweep names at a place, as the given suite would take it.
type ArmResolver func(name string, as *Definition, at strict.Place) (*proto.Arm, error)

var registered = map[string]*Definition{}

// Register adds suites. Call it while the program starts.
func Register(definitions ...Definition) {
	for _, d := range definitions {
		if registered[d.Name] != nil {
			panic("two suites are called " + d.Name)
		}
		registered[d.Name] = &d
		sweep.Register(d.Name, sweep.Syntax{Arms: d.Arms, ArmsOptional: d.ArmsOptional, Options: d.Options, Read: d.Read})
		score.Register(d.Name, d.Scorer, d.Imported)
	}
}

// Named returns a suite's definition. That of an unknown suite is empty.
func Named(name string) *Definition {
	if d := registered[name]; d != nil {
		return d
	}
	return new(Definition)
}

// All returns the suites that a sweep can name, in the order of their names.
func All() (all []*Definition) {
	for _, name := range slices.Sorted(maps.Keys(registered)) {
		if !registered[name].Internal {
			all = append(all, registered[name])
		}
	}
	return all
}
