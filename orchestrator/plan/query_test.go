package plan_test

import (
	"testing"

	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/proto"
)

func TestWhatATaskIsAskedWith(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "1", "tests/T.cs": "1"})
	head := r.Commit("Fix #12\n\nTrim keys.", map[string]string{"A.cs": "2", "tests/T.cs": "2"})
	planOf := func(keys, suite string) *proto.Plan {
		return newProject(t, "repos: [{name: r, url: %q, changes: [{commit: %s, %s}]}]", r.Dir, head, keys).
			plan("name: s\nsuites: [{suite: " + suite + "}]")
	}
	const stated, loop = "statement: Issue 12", "loop, arms: [gold]"
	for _, c := range []struct{ keys, suite, query, skip string }{
		{"", loop, "Fix #12", proto.RejectNoSignal},
		{"", loop + ", query: message", "Fix #12\n\nTrim keys.", ""},
		{"", loop + ", query: statement", "Fix #12", proto.ReasonTaskInvalid},
		{"", "verify", "Fix #12", ""},
		{stated, loop, "Issue 12", ""},
		{stated, loop + ", query: title", "Fix #12", proto.RejectNoSignal},
		{stated, "localize, arms: [grep]", "Fix #12", ""},
		{stated, "localize, arms: [grep], query: statement", "Issue 12", ""},
	} {
		if task := planOf(c.keys, c.suite).Suites[0].Tasks[0]; task.Query != c.query || task.Skip.GetReason() != c.skip {
			t.Errorf("%+v: got %q, %v", c, task.Query, task.Skip)
		}
	}
	bare := planOf("title: Trim keys", loop)
	if plan.Identity(bare) != plan.Identity(planOf("title: Trim keys, kind: bug, verify_seconds: 3", loop)) {
		t.Error("kind or verify_seconds changes the plan's identity")
	}
	with := draftsOf(planOf(stated+", statement_by: model", loop))[0].Jobs
	for i, job := range draftsOf(bare)[0].Jobs {
		if changed := job.Stem != with[i].Stem; changed != (job.Step == proto.StepEdit) {
			t.Errorf("a statement changes the key of %s: %v", job.Step, changed)
		}
	}
}
