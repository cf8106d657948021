package plan_test

import (
	"slices"
	"testing"

	"assay/internal/testenv"
)

// Notes and skips are part of a plan's identity, so other words would keep the same command from continuing a stored run.
func TestNotesAndSkipsKeepTheirReleasedWords(t *testing.T) {
	r := testenv.NewRepo(t)
	start := r.Commit("Start", map[string]string{"A.cs": "a"})
	aside := r.Commit("Aside", map[string]string{"A.cs": "b"})
	r.Git("checkout", "--quiet", "-b", "other", start)
	head := r.Commit("Round the total of a basket", map[string]string{"A.cs": "c", "tests/T.cs": "t"})
	p := newProject(t, "repos: [{name: r, url: %q, changes: [{commit: %s, base: %s}]}]", r.Dir, head, aside)

	skip := p.tasks("review", "")[0].Skip
	if skip.GetDetail() != "the change's base is no ancestor of it, so the workspace would not hold the base" {
		t.Errorf("the skip is %v", skip)
	}

	testenv.Write(t, p.dir, map[string]string{"theirs.jsonl": `{"instance_id": "another", "model_patch": ""}`})
	notes := p.plan("arms: {theirs: {kind: predictions, files: [theirs.jsonl]}}\nsuites: [{suite: loop, arms: [theirs]}]").Suites[0].Notes
	if !slices.Contains(notes, "theirs has no prediction for 1 task and an empty one for 0; it fails those that hold.") {
		t.Errorf("the notes are %q", notes)
	}
}
