package plan_test

import (
	"slices"
	"testing"
	"time"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
)

func TestTasksThatTookLongestStartFirst(t *testing.T) {
	p := threeRepos(t).plan("suites: [{suite: localize, arms: [grep]}]")
	seeded := draftsOf(p)
	long, longer := seeded[4].Task.Id, seeded[8].Task.Id
	_, work, _ := plan.Start(p, map[string]time.Duration{long: time.Minute, longer: time.Hour})
	tasks := slices.Collect(work.Tasks)
	if got, want := []string{tasks[0].Task.Id, tasks[1].Task.Id, tasks[2].Task.Id},
		[]string{longer, long, seeded[0].Task.Id}; !slices.Equal(got, want) {
		t.Errorf("the first tasks are %v, want %v", got, want)
	}
}

func TestTheCorpusOrdersAFirstRunUnlessAModelIsCalled(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "0", "tests/T.cs": "0"})
	var heads []string
	for _, n := range []string{"1", "2", "3"} {
		heads = append(heads, r.Commit("Trim keys "+n, map[string]string{"A.cs": n, "tests/T.cs": n}))
	}
	// Whatever the seeded order is, it cannot be both of these.
	for want, seconds := range map[[3]int][3]int{{0, 1, 2}: {900, 90, 9}, {2, 1, 0}: {9, 90, 900}} {
		project := newProject(t, `repos: [{name: r, url: %q, changes: [
			{commit: %s, verify_seconds: %d}, {commit: %s, verify_seconds: %d}, {commit: %s, verify_seconds: %d}]}]`,
			r.Dir, heads[0], seconds[0], heads[1], seconds[1], heads[2], seconds[2])
		orderOf := func(drafts []ledger.TaskDraft) (order [3]int) {
			for i, d := range drafts {
				order[i] = slices.Index(heads, d.Task.Change.Head)
			}
			return order
		}
		if got := orderOf(draftsOf(project.plan("suites: [{suite: loop, arms: [gold]}]"))); got != want {
			t.Errorf("free work goes in the order %v, want %v", got, want)
		}
		paid := project.plan(budgeted + "suites: [{suite: loop, arms: [native]}]")
		seeded := paid.Suites[0].Tasks
		for i, d := range draftsOf(paid) {
			if d.Task.Id != seeded[i].Id {
				t.Errorf("paid task %d is %s, want %s", i, d.Task.Id, seeded[i].Id)
			}
		}
		stored, _, _ := plan.Start(project.plan(budgeted+"suites: [{suite: loop, arms: [native], tasks: 3}]"), nil)
		work, _ := plan.Grow(stored, 0, nil)
		verifications := slices.Collect(work.Tasks)
		if got := orderOf(verifications); got != want {
			t.Errorf("verifications go in the order %v, want %v", got, want)
		}
		for _, d := range verifications {
			if d.Task.Id != seeded[d.N].Id {
				t.Errorf("task %s has the number %d, which is not its place in the seeded order", d.Task.Id, d.N)
			}
		}
	}
}
