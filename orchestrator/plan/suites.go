// Package plan turns a sweep into a plan, which needs none of the submitter's files, and a plan into jobs.
package plan

import (
	"context"
	"maps"
	"slices"

	"assay/corpus"
	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// definition is how one suite is planned. Its steps run in worker/suite and its scores are in results/score.
type definition struct {
	// question names the file of built-in arms.
	question string
	// kinds are the kinds of arm that can answer.
	kinds []string
	// agent is the defaults of its claude arms.
	agent sweep.Arm
	// keys are the settings that the suite takes besides commonKeys.
	keys []string
	// settings fills in the suite's defaults.
	settings func(*sweep.Suite, *proto.Suite)
	// resolve, if set, checks and completes the suite once it has its arms.
	resolve func(*sweep.Sweep, *sweep.Suite, *proto.Suite) error
	// repos, if set, narrows the repositories that the entry selects, or replaces them by snapshots.
	repos func(*sweep.Suite, []*corpus.Repo) ([]*corpus.Repo, error)
	// tasks makes one repository's tasks, in the corpus's order. It may leave them rough, for finish.
	tasks func(context.Context, *repository, *sweep.Suite, *proto.Suite) ([]*proto.Task, error)
	// perChange says that tasks makes one of each change, so a corpus tells their number before it is mirrored.
	perChange bool
	// graded says that a rollout is two jobs, after one that verifies its task.
	graded bool
	// finish completes a task that was selected.
	finish func(context.Context, *repository, *sweep.Suite, *proto.Task) error
	// review, if set, sees the selected tasks together, once they are finished.
	review func(*sweep.Suite, *proto.Suite)
	// jobs drafts a task's jobs. A suite that also has grow uses it unless the plan is [gated].
	jobs func(*drafter)
	// grow is for a suite whose tasks depend on what its preparing jobs find. It is called at the
	// start, and again whenever the suite's jobs are all done, until it says that no more will come.
	grow func(*growth) (more bool)
}

var commonKeys = []string{"suite", "name", "corpus", "arms", "rollouts", "repos", "slice", "per_repo", "sample"}

var definitions = map[string]definition{
	"localize":           retrieval(allFiles),
	"ranking":            retrieval(withoutTests),
	"agent":              agentSuite(),
	"loop":               loop,
	"review":             review,
	"reduce":             reduce,
	"performance":        performance,
	"checkgate":          checkgate(),
	"diagbench":          diagbench(),
	proto.SuiteSemantics: semantics(),
	proto.SuiteFindings:  findings(),
	proto.SuiteSearch:    search(),
	proto.SuiteNeedle:    needle,
	proto.SuiteQnA:       qna,
	proto.SuiteProposal:  proposal,
	proto.SuiteVerify:    verify,
	proto.SuiteHealth:    health,
}

// Suites returns the names of the suites, without the one that only tuning plans.
func Suites() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(definitions)), func(name string) bool { return name == proto.SuiteProposal })
}

// questions returns the kinds of question that the suites ask.
func questions() []string {
	var all []string
	for _, suite := range Suites() {
		if q := definitions[suite].question; !slices.Contains(all, q) {
			all = append(all, q)
		}
	}
	return all
}

// reuseOf says who may reuse the outcomes of an arm that calls no model.
func reuseOf(arm *proto.Arm) string {
	if arm.Versioned() {
		return ledger.ScopeAny
	}
	return ledger.ScopeNone
}
