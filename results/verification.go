package results

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/corpus"
	"assay/internal/ledger"
	"assay/proto"
)

// Verdict is what the oracle said of an edit.
type Verdict struct {
	Passed bool `json:"passed"`
	// Failure is one of [proto.FailureReasons].
	Failure        string       `json:"failure,omitempty"`
	Detail         string       `json:"detail,omitempty"`
	Expected       int          `json:"expected"`
	ExpectedPassed int          `json:"expected_passed"`
	Failed         []FailedTest `json:"failed,omitempty"`
	// EditedTests were replaced before grading, and EditedBuildFiles kept.
	EditedTests      []string `json:"edited_tests,omitempty"`
	EditedBuildFiles []string `json:"edited_build_files,omitempty"`
	// Job is the one that graded, and has the logs.
	Job int64 `json:"job"`
}

// FailedTest is an expected test that did not pass.
type FailedTest struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
}

// Verification says whether a task is valid, and what must pass in it.
type Verification struct {
	Task  string `json:"task"`
	Repo  string `json:"repo"`
	Title string `json:"title"`
	Base  string `json:"base"`
	Head  string `json:"commit"`
	Job   int64  `json:"job"`
	// Status is "holds", "rejected", or why there is no answer: "lost", "skipped" or "pending".
	Status       string         `json:"status"`
	Holds        bool           `json:"holds"`
	Reason       string         `json:"reason,omitempty"`
	Detail       string         `json:"detail,omitempty"`
	NewAPI       bool           `json:"new_api"`
	MissingNames []string       `json:"missing_names,omitempty"`
	Expected     []ExpectedTest `json:"expected_tests,omitempty"`
	// Kind is "bug" or "new-api", for a task that is valid. VerifySeconds is how long the job that verified it took, in whichever run.
	Kind          string  `json:"kind,omitempty"`
	VerifySeconds float64 `json:"verify_seconds,omitempty"`
	// Language is the C# version that stands in for "latest" or "preview", if the commit no longer builds with those.
	Language string `json:"language,omitempty"`
	// AskedWith is "statement", "title", "message" or "issue", and Query that text, unless it is Title.
	AskedWith string `json:"asked_with,omitempty"`
	Query     string `json:"query,omitempty"`
	// Thin says that the text of a task that is valid is unlikely to say what is wanted.
	// With SaysNothing it is so thin that a loop suite does not ask the task.
	Thin        bool `json:"thin,omitempty"`
	SaysNothing bool `json:"says_nothing,omitempty"`

	// worked is the job that did the work, which is an earlier run's if the outcome is reused.
	worked int64
}

// FailToPass returns the change's own tests, which fail without it.
func (v *Verification) FailToPass() []ExpectedTest {
	return slices.DeleteFunc(slices.Clone(v.Expected), func(e ExpectedTest) bool { return !e.FailToPass })
}

// PassToPass returns the other tests, which must keep passing.
func (v *Verification) PassToPass() []ExpectedTest {
	return slices.DeleteFunc(slices.Clone(v.Expected), func(e ExpectedTest) bool { return e.FailToPass })
}

// addTime reads how long it took to verify a task that is valid, to the next tenth of a second.
func (v *Verification) addTime(ctx context.Context, l *ledger.Ledger) error {
	if v == nil || !v.Holds {
		return nil
	}
	attempts, err := l.Attempts(ctx, v.worked)
	for _, a := range attempts {
		if a.Result == statusScored {
			v.VerifySeconds = math.Ceil(float64(a.ElapsedMS)/100) / 10
		}
	}
	return err
}

// ExpectedTest is a test that passes on the real change.
type ExpectedTest struct {
	Name       string `json:"name"`
	Project    string `json:"project"`
	Cases      int    `json:"cases"`
	FailToPass bool   `json:"fail_to_pass"`
}

// The statuses of a verification that has an answer.
const (
	StatusHolds    = "holds"
	StatusRejected = "rejected"
)

// verificationOf returns nil for a task that is not verified.
func verificationOf(run ledger.Run, suite *proto.Suite, task *ledger.Task) *Verification {
	job, t := task.Jobs[0], task.Task
	if job.Step != proto.StepVerify {
		return nil
	}
	standing := standingOf(run, job)
	v := &Verification{Task: t.Id, Repo: t.Repo.GetName(), Title: t.Title(), Base: t.Change.GetBase(), Head: t.Change.GetHead(), Job: job.ID,
		Status: standing.Status, Reason: standing.Reason, Detail: standing.Detail,
		AskedWith: askedWith(suite, t), worked: cmp.Or(job.Source, job.ID)}
	if t.Query != v.Title {
		v.Query = t.Query
	}
	switch blocks := job.Outcome.GetBlocks(); {
	case blocks != nil:
		v.Status, v.Reason, v.Detail = StatusRejected, blocks.Reason, blocks.Detail
	case t.Skip != nil && !proto.SkipIsMissing(t.Skip.Reason):
		v.Status = StatusRejected
	case v.Status == statusScored:
		found := job.Outcome.GetVerification()
		v.Status, v.Holds, v.NewAPI, v.MissingNames = StatusHolds, true, found.GetNewApi(), found.GetMissingNames()
		v.Kind, v.Language, v.Thin, v.SaysNothing = proto.TaskBug, found.GetLanguage(), corpus.IsThin(t.Query), corpus.AsksNothing(t)
		if v.NewAPI {
			v.Kind = proto.TaskNewAPI
		}
		for _, project := range found.GetProjects() {
			for _, test := range project.Expected {
				v.Expected = append(v.Expected, ExpectedTest{test.Name, project.Path, int(test.Cases), test.FailToPass})
			}
		}
	}
	return v
}

// addEdit adds the patch and the verdict of the job's rollout, as far as it has them.
func (j *Job) addEdit(ctx context.Context, l *ledger.Ledger, task *ledger.Task) error {
	for _, step := range task.Jobs {
		if g := step.Outcome.GetGrade(); g != nil && step.Arm == j.Arm && step.Rollout == j.Rollout {
			j.Verdict = &Verdict{Passed: g.Passed, Failure: g.Failure, Detail: step.Outcome.Detail, Expected: int(g.Expected),
				ExpectedPassed: int(g.ExpectedPassed),
				EditedTests:    g.EditedTests, EditedBuildFiles: g.EditedBuildFiles, Job: step.ID}
			for _, test := range g.Failed {
				j.Verdict.Failed = append(j.Verdict.Failed, FailedTest{test.Name, test.Status, test.Message})
			}
		}
	}
	edit := j.Steps[proto.StepEdit]
	j.Edited = edit.GetEdit().GetFiles()
	blob := edit.GetArtifacts()[proto.ArtifactPatch]
	if blob == "" {
		return nil
	}
	patch, err := l.Artifact(ctx, blob)
	j.Patch = string(patch)
	return err
}
