package fleettest_test

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
	"assay/results/report"
	"assay/worker"
	"assay/worker/attempt"
)

// loopFleet has two repos, a and b, with the same five changes: one that is valid, one that is new-api,
// one that is flaky, one without tests and one whose title says nothing.
type loopFleet struct {
	*fleettest.Fleet
	t      *testing.T
	dir    string
	script *fleettest.Script
}

func newLoopFleet(t *testing.T) *loopFleet {
	testenv.Slow(t)
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": ""})
	for _, title := range []string{"Holds well", "New names", "Flaky timing", "Fix #12"} {
		r.Commit(title, map[string]string{"A.cs": title, "tests/T.cs": title})
	}
	r.Commit("Source only", map[string]string{"A.cs": "", "B.cs": ""})
	f := &loopFleet{fleettest.New(t), t, t.TempDir(), &fleettest.Script{Do: answerLoop}}
	testenv.Write(t, f.dir, map[string]string{"corpus.yaml": fmt.Sprintf("repos: [{name: a, url: %[1]q}, {name: b, url: %[1]q}]", r.Dir)})
	f.Work(worker.Config{Runner: f.script, Slots: 4})
	f.Dispatch(0)
	return f
}

// answerLoop has gold pass, noop fail, and any other arm pass in its first rollout.
func answerLoop(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	job, o := a.Job, fleettest.Scored("")
	switch job.Step {
	case proto.StepVerify:
		o.Labels = map[string]string{proto.LabelNewAPI: "no"}
		o.Verification = &proto.Verification{Projects: []*proto.TestProject{
			{Expected: []*proto.ExpectedTest{{Name: "T.Trims", FailToPass: true}}},
		}}
		switch job.Task.Query {
		case "New names":
			o.Verification.NewApi, o.Labels[proto.LabelNewAPI] = true, "yes"
		case "Flaky timing":
			o.Blocks = &proto.Skip{Reason: proto.RejectFlaky, Detail: "T.Waits"}
		}
	case proto.StepEdit:
		o.Digest = "wrong"
		if job.Arm == "gold" || (job.Arm != "noop" && job.Rollout == 1) {
			o.Digest = "right"
		}
		a.Keep(proto.ArtifactPatch, []byte("+"+o.Digest))
	case proto.StepGrade:
		o.Grade = &proto.Grade{Passed: true}
		if job.Needs[proto.StepEdit].Digest != "right" {
			o.Grade = &proto.Grade{
				Failure: proto.FailureTests, Failed: []*proto.FailedTest{{Name: "T.Trims", Status: "failed"}}, EditedTests: []string{"tests/T.cs"},
			}
		}
	case proto.StepHealth:
		o.Health = &proto.Health{Restored: true, Built: job.Task.Repo.Name == "a", TestsPassed: 3}
	case proto.StepIndex:
		o.Labels = map[string]string{proto.LabelIndexMode: map[string]string{"a": proto.IndexSemantic, "b": "syntax"}[job.Task.Repo.Name]}
	}
	return o, nil
}

// run submits a sweep and returns its scorecard once the run is no longer active.
func (f *loopFleet) run(text string) *results.Scorecard {
	ctx := f.t.Context()
	testenv.Write(f.t, f.dir, map[string]string{
		"sweep.yaml": "corpus: corpus.yaml\narms: {mine: {kind: command, run: [x], version: v1}}\n" + text,
	})
	s, err := sweep.Load(filepath.Join(f.dir, "sweep.yaml"))
	testenv.Check(f.t, err)
	draft, err := plan.Compile(ctx, s, corpus.Locator{})
	testenv.Check(f.t, err)
	submitted, err := orchestrator.Submit(ctx, f.Ledger, fleettest.Pool, draft.Plan)
	testenv.Check(f.t, err)
	return f.scorecard(submitted.Run)
}

func (f *loopFleet) scorecard(id string) *results.Scorecard {
	var run ledger.Run
	testenv.Eventually(f.t, "the run ends or stops", func() bool {
		var err error
		run, err = f.Ledger.FindRun(f.t.Context(), id)
		testenv.Check(f.t, err)
		return run.State != ledger.RunActive
	})
	card, err := results.Load(f.t.Context(), f.Ledger, run)
	testenv.Check(f.t, err)
	return card
}

func (f *loopFleet) resume(run string) *results.Scorecard {
	testenv.Check(f.t, f.Ledger.Resume(f.t.Context(), run))
	return f.scorecard(run)
}

func (f *loopFleet) started(step string) int {
	return len(slices.DeleteFunc(f.script.Started(), func(j *proto.Job) bool { return j.Step != step }))
}

func (f *loopFleet) says(card *results.Scorecard, texts ...string) {
	f.t.Helper()
	var text bytes.Buffer
	report.Text(&text, card, false)
	mentions(f.t, text.String(), texts...)
}

func mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, w := range wanted {
		if !strings.Contains(text, w) {
			t.Errorf("%q is missing from\n%s", w, text)
		}
	}
}

func TestALoopIsScoredAndAnEqualPatchGradedOnce(t *testing.T) {
	f := newLoopFleet(t)
	card := f.run("suites: [{suite: loop, arms: [noop, gold]}]")
	f.says(card, "pass_at_1 by new-api",
		"10 candidates: 4 valid, 2 of them new-api; 6 rejected (2 flaky, 2 no-tests, 2 title-says-nothing)",
		"noop fails by: no_edit 4")
	for i, arm := range card.Suites[0].Arms {
		if arm.Jobs != (results.Jobs{Planned: 10, Scored: 4, Skipped: 6}) || arm.Metrics["pass_at_1"].Value != float64(i) {
			t.Errorf("got %+v", arm)
		}
	}
	jobs := f.Jobs(card.Run)
	failed := jobs[slices.IndexFunc(jobs, func(j ledger.Job) bool { return j.Outcome.GetGrade().GetFailure() != "" })]
	shown, err := results.LoadJob(t.Context(), f.Ledger, failed.ID)
	testenv.Check(t, err)
	var text bytes.Buffer
	report.Job(&text, shown, false)
	mentions(t, text.String(), "fail (tests)", "failed T.Trims", "tests/T.cs", "fail-to-pass T.Trims", "+wrong")

	f.resume(card.Run)
	m := f.run("suites: [{suite: loop, arms: [mine], rollouts: 2, new_api: hint}]").Suites[0].Arms[0].Metrics
	if got := fmt.Sprint(m["pass_at_1"].Value, m["pass_at_2"].Value, m["pass_all_2"].Value,
		m["failure_tests"].Value, m["edited_tests_rate"].Value); got != "0.5 1 0 0.5 0.5" {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(f.started(proto.StepVerify), f.started(proto.StepEdit), f.started(proto.StepGrade)); got != "6 16 8" {
		t.Errorf("verified, edited and graded: %s", got)
	}
	for _, j := range f.script.Started() {
		seen := j.Needs[proto.StepVerify]
		buildOnly := &proto.Outcome{Verification: seen.GetVerification().BuildOnly()}
		if j.Step == proto.StepEdit && bytes.Equal(proto.Encode(seen), proto.Encode(buildOnly)) == (j.Arm == "mine") {
			t.Errorf("only a hint may show an edit more of the verification than how the task builds: %v", j)
		}
	}
}

func TestExcludedTasksAreSkippedForAllArmsForGood(t *testing.T) {
	f := newLoopFleet(t)
	card := f.resume(f.run("suites: [{suite: loop, arms: [noop, gold], new_api: exclude}]").Run)
	f.says(card, "new_api: exclude", "each arm: 2 skipped (new-api)", "each arm: 2 skipped (flaky)")
	if edits := f.started(proto.StepEdit); edits != 4 || !card.Complete() {
		t.Errorf("%d edits, run %s", edits, card.State)
	}
}

func TestAQuotaVerifiesOnlyUntilItIsMet(t *testing.T) {
	f := newLoopFleet(t)
	s := f.run("suites: [{suite: loop, arms: [gold], tasks: 2}]").Suites[0]
	if v := s.Verified; s.Tasks != 2 || v.Hold != 2 || v.Untried == 0 || v.Shortfall != 0 ||
		s.Arms[0].Jobs != (results.Jobs{Planned: 2, Scored: 2}) {
		t.Errorf("got %+v, %+v", s, v)
	}
}

func TestAShortfallPausesBeforeTheEditsOfAnySuite(t *testing.T) {
	f := newLoopFleet(t)
	const text = "suites: [{suite: loop, arms: [noop], repos: a}, {suite: loop, arms: [gold], tasks: 3, new_api: exclude}]"
	paused := f.run(text)
	f.says(paused, "paused: suite loop-2 asks for 3 tasks, but 2 of its 10 candidates are valid")
	if edits := f.started(proto.StepEdit); edits != 0 || paused.Complete() {
		t.Fatalf("%d edits before the shortfall was reported", edits)
	}
	card := f.run(text)
	f.says(card, "Shortfall: the candidates give 2 of the 3 tasks")
	if card.Run != paused.Run || !card.Complete() || card.Suites[0].Arms[0].Jobs.Scored != 2 || card.Suites[1].Arms[0].Jobs.Scored != 2 {
		t.Errorf("got %+v", card)
	}
}

func TestBelowItsMinimumsARunRefusesOrIsLabelled(t *testing.T) {
	f := newLoopFleet(t)
	const suites = "suites: [{suite: loop, arms: [gold]}]\n"
	card := f.resume(f.run(suites + "minimums: {verified_tasks: 5, semantic_repos: 2}").Run)
	f.says(card, "cancelled", "4 verified tasks of the 5 required", "1 repo with a semantic fuse index of the 2 required (the others: syntax)")
	if edits := f.started(proto.StepEdit); edits != 0 {
		t.Fatalf("%d edits in a refused run", edits)
	}
	for minimums, reduced := range map[string]bool{
		"{verified_tasks: 5, below: reduced-scope}": true, "{verified_tasks: 4, semantic_repos: 1}": false,
	} {
		card = f.run(suites + "minimums: " + minimums)
		if card.Suites[0].ReducedScope != reduced || card.Suites[0].Arms[0].Jobs.Scored != 4 {
			t.Errorf("%s: %+v", minimums, card.Suites[0])
		}
	}
}

func TestACorpusIsVerifiedAndItsHealthListed(t *testing.T) {
	f := newLoopFleet(t)
	card := f.run("suites: [{suite: verify}, {suite: health, arms: [fuse]}]")
	f.says(card, "valid, new-api", "rejected (flaky)", "valid, text too thin", "T.Waits", "3 passed", "semantic", "syntax")
	tasks, repos := card.Suites[0].Verified.Tasks, card.Suites[1].Health
	if len(tasks) != 10 || len(repos) != 2 || !repos[0].Built || repos[1].Built {
		t.Errorf("got %+v and %+v", tasks, repos)
	}
}
