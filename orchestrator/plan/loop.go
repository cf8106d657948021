package plan

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// oracle is the tool of the jobs that build and test.
var oracle = &proto.Arm{Name: proto.KindOracle, Kind: proto.KindOracle}

const loopQuestion = "loop"

// loop asks for the edit that a change's statement or title describes, and grades it by the real change's tests.
var loop = definition{
	question: loopQuestion,
	kinds:    []string{proto.KindCommand, proto.KindGold, proto.KindNoop, proto.KindClaude, proto.KindPredictions},
	agent:    loopAgent,
	keys:     []string{"tasks", "new_api", "query", "model", "prompt"},
	settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Quota, s.NewApi = sweep.TreeBase, e.Tasks, cmp.Or(e.NewAPI, proto.NewAPIKeep)
		s.Settings = &proto.Settings{HintNames: s.NewApi == proto.NewAPIHint}
	},
	resolve:   resolveQuery,
	tasks:     loopTasks,
	perChange: true,
	finish:    screenLoop,
	jobs:      func(d *drafter) { d.addVerify(); d.addRollouts() },
	graded:    true,
	grow:      growLoop,
}

// verify is the first step of loop alone. It verifies a change whatever its text says, since that can be rewritten.
var verify = definition{
	question:  loopQuestion,
	keys:      []string{"tasks", "query"},
	settings:  func(e *sweep.Suite, s *proto.Suite) { s.Tree, s.Quota = sweep.TreeBase, e.Tasks },
	resolve:   resolveQuery,
	tasks:     loopTasks,
	perChange: true,
	finish:    screen,
	jobs:      (*drafter).addVerify,
	grow:      (*growth).verifyMore,
}

// mayBeTest is wider than [proto.IsTestPath]: what it lets through wrongly, verification rejects.
var mayBeTest = regexp.MustCompile(`(?i)test|spec|fixture|facts`)

// screenLoop also rejects a change whose text says nothing.
func screenLoop(ctx context.Context, r *repository, e *sweep.Suite, t *proto.Task) error {
	if !corpus.AsksNothing(t) {
		return screen(ctx, r, e, t)
	}
	// A skip's words are in the plan's identity: rewording them would keep a stored run from continuing.
	detail := "the title %q does not say what to change; give the change a title: in the corpus"
	if e.Query == proto.QueryMessage {
		detail = "the message %q does not say what to change; give the change a statement: in the corpus, and ask with that"
	}
	t.Skip = &proto.Skip{Reason: proto.RejectNoSignal, Detail: fmt.Sprintf(detail, t.Query)}
	return nil
}

// screen rejects what can be told without a build, and has the real change shipped beside its base.
func screen(ctx context.Context, r *repository, _ *sweep.Suite, t *proto.Task) error {
	if t.Change.Instance != nil {
		return r.need(ctx, t, t.Change.Head)
	}
	files, err := r.Git.Diff(ctx, t.Change.Base, t.Change.Head)
	if err != nil {
		return err
	}
	if len(t.Repo.Recipe.GetProjects()) == 0 && len(t.Repo.Recipe.GetTest().GetFiles()) == 0 && !slices.ContainsFunc(files, func(f git.FileChange) bool { return mayBeTest.MatchString(f.Path()) }) {
		t.Skip = &proto.Skip{Reason: proto.RejectNoTests, Detail: "the change touches no tests"}
		return nil
	}
	return r.need(ctx, t, t.Change.Head)
}

// verifyJob is the place of a task's verification among its jobs.
const verifyJob = 0

func (d *drafter) addVerify() {
	d.add(job{step: proto.StepVerify, tool: oracle, dotnet: true, unprompted: true,
		inputs: realChange(d.Task), scope: ledger.ScopeAny})
}

// addRollouts drafts an edit and its grading for each arm and rollout.
func (d *drafter) addRollouts() {
	head, reader := realChange(d.Task), fmt.Sprint(proto.OwnVersions[proto.ReaderEdit])
	for arm, rollout := range d.cells() {
		edit := job{step: proto.StepEdit, arm: arm, rollout: rollout, dotnet: true,
			needs: []int{verifyJob}, readsNeeds: d.suite.Settings.GetHintNames(), scope: reuseOf(arm)}
		switch arm.Kind {
		case proto.KindGold:
			edit.inputs = head
		case proto.KindPredictions:
			edit.inputs = []string{d.Task.Id, reader}
		case proto.KindCommand:
			edit.inputs = []string{reader}
		}
		edited := d.add(edit)
		d.add(job{step: proto.StepGrade, arm: arm, rollout: rollout, tool: oracle, dotnet: true, unprompted: true,
			inputs: head, needs: []int{verifyJob, edited}, readsNeeds: true, scope: ledger.ScopeAny})
	}
}
