package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/proto"
)

func draftsOf(p *proto.Plan) []ledger.TaskDraft {
	_, work, _ := plan.Start(p, nil)
	return slices.Collect(work.Tasks)
}

// ordersOf gives each task's jobs in order, as in "grep/1 bm25/1".
func ordersOf(p *proto.Plan) (orders []string) {
	for _, task := range draftsOf(p) {
		var jobs []string
		for _, j := range task.Jobs {
			jobs = append(jobs, fmt.Sprintf("%s/%d", j.Arm, j.Rollout))
		}
		orders = append(orders, strings.Join(jobs, " "))
	}
	return orders
}

func TestArmsOfATaskAreAdjacentInSeededRandomOrder(t *testing.T) {
	p := threeRepos(t).plan("suites: [{suite: localize, arms: [grep, bm25], rollouts: 2}]")
	orders := ordersOf(p)
	firsts := map[string]bool{}
	for _, order := range orders {
		jobs := strings.Fields(order)
		firsts[jobs[0]] = true
		slices.Sort(jobs[:2])
		slices.Sort(jobs[2:])
		if strings.Join(jobs, " ") != "bm25/1 grep/1 bm25/2 grep/2" {
			t.Errorf("each rollout must hold every arm: %s", order)
		}
	}
	if len(orders) != 9 || len(firsts) != 2 || !slices.Equal(orders, ordersOf(p)) {
		t.Errorf("the order must vary by task, and repeat: %q", orders)
	}
	p.Seed++
	if slices.Equal(orders, ordersOf(p)) {
		t.Error("another seed gave the same order")
	}
}

func TestASmallerSampleForOneArm(t *testing.T) {
	orders := ordersOf(threeRepos(t).plan("suites: [{suite: localize, arms: [grep, {arm: bm25, sample: 2}], sample: 5}]"))
	if all := strings.Join(orders, " "); strings.Count(all, "grep") != 5 || strings.Count(all, "bm25") != 2 {
		t.Errorf("got %q", orders)
	}
}

func TestWhatDecidesAStemAndTheIdentity(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "1", "tests/B.cs": "1"})
	r.Commit("Change", map[string]string{"A.cs": "2", "tests/B.cs": "2"})
	p := newProject(t, "repos: [{name: r, url: %q}]", r.Dir)
	moved := t.TempDir()
	r.Git("clone", "--quiet", ".", moved)
	const text = "name: n\narms: {mine: {kind: command, run: [x], version: v1}}\nsuites: [{suite: localize, arms: [mine], tree: base}]\n"
	first := p.plan(text)
	stem := func(p *proto.Plan) string { return draftsOf(p)[0].Jobs[0].Stem }
	for _, c := range []struct {
		old, new               string
		sameStem, sameIdentity bool
	}{
		{"name: n", "# words\nname: n\nbudget: {usd: 5}\npriority: 2\nattempts: 9", true, true},
		{"tree: base", "candidates: 20", true, true},
		{"name: n", "name: n\nclones: {r: " + moved + "}", true, true},
		{"name: n", "name: other", true, false},
		{"name: n", "name: n\nseed: 2", true, false},
		{"mine", "renamed", true, false},
		{"localize", "ranking", true, false},
		{"tree: base", "rollouts: 2", true, false},
		{"tree: base", "tree: head", false, false},
		{"tree: base", "candidates: 5", false, false},
		{"[x]", "[x, -i]", false, false},
		{"v1", "v2", false, false},
		{"v1", "v1, env: {A: b}", false, false},
	} {
		other := p.plan(strings.ReplaceAll(text, c.old, c.new))
		if sameStem, sameIdentity := stem(first) == stem(other), plan.Identity(first) == plan.Identity(other); sameStem != c.sameStem ||
			sameIdentity != c.sameIdentity {
			t.Errorf("%q: same stem %v, same identity %v", c.new, sameStem, sameIdentity)
		}
	}
	for what, change := range map[string]func(*proto.Suite){
		"the title": func(s *proto.Suite) { s.Tasks[0].Query = "other" }, "the arm's files": func(s *proto.Suite) { s.Arms[0].Files = "blob" },
	} {
		other := proto.Clone(first)
		change(other.Suites[0])
		if stem(first) == stem(other) {
			t.Errorf("%s is not in the stem", what)
		}
	}
	jobs := draftsOf(p.plan(strings.NewReplacer(", version: v1", "", "tree: base", "rollouts: 2").Replace(text)))[0].Jobs
	if jobs[0].Stem == jobs[1].Stem || jobs[0].Scope != ledger.ScopeNone || draftsOf(first)[0].Jobs[0].Scope != ledger.ScopeAny {
		t.Errorf("rollouts must differ, and only an arm with a version is reused: %+v", jobs)
	}
}
