// Package edit has the suites that build and test real changes: loop, verify and health.
package edit

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"regexp"
	"slices"
	"time"

	"assay/corpus"
	"assay/internal/git"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

//go:embed arms metrics.yaml
var files embed.FS

var metrics = score.Declare(files)

var arms = &sweep.ArmSet{Name: "loop", Files: files}

// Suites are the definitions.
var Suites = []suites.Definition{loop, verify, health}

// loopAgent has the defaults of the agents. Its prompt names no tool, since all arms get it.
var loopAgent = sweep.Arm{
	Model: "claude-sonnet-4-6", MaxTurns: 40, Timeout: 15 * time.Minute, Tools: []string{"Read", "Edit", "Write", "Bash", "Grep", "Glob"},
	Prompt: "Make this change in the .NET repository in the working directory:\n\n{{query}}\n\n" +
		"Use whichever of your tools suit the work. The packages are restored and there is no network. " +
		"Check that the code compiles before you finish, " + proto.AsksIfDone,
}

// loop asks for the edit that a change's statement or title describes, and grades it by the real change's tests.
var loop = suites.Definition{
	Name:             "loop",
	About:            "Can an agent make this change, so that its real tests pass?",
	Arms:             arms,
	Scorer:           loopScorer,
	Imported:         loopScorer,
	Breakdowns:       []string{proto.LabelNewAPI},
	Edits:            true,
	PrefersStatement: true,
	Minimums:         addMinimums,
	Review:           wordForAnyLanguage,
	Grows:            verifiesFirst,
	Waits:            waits,
	Outline:          outline,
	Kinds:            append([]string{proto.KindCommand, proto.KindGold, proto.KindNoop, proto.KindPredictions}, proto.AgentKinds...),
	Agent:            loopAgent,
	Keys:             []string{"tasks", "new_api", "query", "model", "prompt"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Quota, s.NewApi = sweep.TreeBase, e.Tasks, cmp.Or(e.NewAPI, proto.NewAPIKeep)
		s.Settings = &proto.Settings{HintNames: s.NewApi == proto.NewAPIHint}
	},
	Resolve:   suites.ResolveQuery,
	Tasks:     loopTasks,
	PerChange: true,
	Finish:    screenLoop,
	Jobs:      func(d *suites.Drafter) { addVerify(d); addRollouts(d) },
	Graded:    true,
	Grow:      growLoop,
}

// verify is the first step of loop alone. It verifies a change whatever its text says, since that can be rewritten.
var verify = suites.Definition{
	Name:             proto.SuiteVerify,
	About:            "Is this change a valid task?",
	Arms:             arms,
	ArmsOptional:     true,
	Layout:           suites.ByTask,
	PrefersStatement: true,
	Grows:            verifiesFirst,
	Outline:          outline,
	Read: func(s *sweep.Sweep, e *sweep.Suite) error {
		if len(e.Arms) > 0 {
			return s.Doc.Errorf(e.Place.In("arms"), "suite verify takes no arms; remove them, or use suite: loop")
		}
		return nil
	},
	Keys:      []string{"tasks", "query"},
	Settings:  func(e *sweep.Suite, s *proto.Suite) { s.Tree, s.Quota = sweep.TreeBase, e.Tasks },
	Resolve:   suites.ResolveQuery,
	Tasks:     loopTasks,
	PerChange: true,
	Finish:    screen,
	Jobs:      addVerify,
	Grow:      verifyMore,
}

// mayBeTest is wider than [proto.IsTestPath]: what it lets through wrongly, verification rejects.
var mayBeTest = regexp.MustCompile(`(?i)test|spec|fixture|facts`)

// screenLoop also rejects a change whose text says nothing.
func screenLoop(ctx context.Context, r *suites.Repository, e *sweep.Suite, t *proto.Task) error {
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
func screen(ctx context.Context, r *suites.Repository, _ *sweep.Suite, t *proto.Task) error {
	if t.Change.Instance != nil {
		return r.Need(ctx, t, t.Change.Head)
	}
	files, err := r.Git.Diff(ctx, t.Change.Base, t.Change.Head)
	if err != nil {
		return err
	}
	if len(t.Repo.Recipe.GetProjects()) == 0 && len(t.Repo.Recipe.GetTest().GetFiles()) == 0 &&
		!slices.ContainsFunc(files, func(f git.FileChange) bool { return mayBeTest.MatchString(f.Path()) }) {
		t.Skip = &proto.Skip{Reason: proto.RejectNoTests, Detail: "the change touches no tests"}
		return nil
	}
	return r.Need(ctx, t, t.Change.Head)
}

// verifyJob is the place of a task's verification among its jobs.
const verifyJob = 0

func addVerify(d *suites.Drafter) {
	d.AddOracle(suites.Job{Step: proto.StepVerify, Inputs: realChange(d.Task)})
}

// addRollouts drafts an edit and its grading for each arm and rollout.
func addRollouts(d *suites.Drafter) {
	head, reader := realChange(d.Task), fmt.Sprint(proto.OwnVersions[proto.ReaderEdit])
	for arm, rollout := range d.Cells() {
		edit := suites.Job{Step: proto.StepEdit, Arm: arm, Rollout: rollout, Dotnet: true,
			Needs: []int{verifyJob}, ReadsNeeds: d.Suite.Settings.GetHintNames(), Scope: suites.ReuseOf(arm)}
		switch arm.Kind {
		case proto.KindGold:
			edit.Inputs = head
		case proto.KindPredictions:
			edit.Inputs = []string{d.Task.Id, reader}
		case proto.KindCommand:
			edit.Inputs = []string{reader}
		}
		edited := d.Add(edit)
		d.AddOracle(suites.Job{Step: proto.StepGrade, Arm: arm, Rollout: rollout, Inputs: head,
			Needs: []int{verifyJob, edited}, ReadsNeeds: true})
	}
}
