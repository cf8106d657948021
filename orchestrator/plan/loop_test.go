package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/proto"
)

func TestWhatDecidesTheKeysOfALoop(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "1", "tests/T.cs": "1"})
	r.Commit("Trim keys", map[string]string{"A.cs": "2", "tests/T.cs": "2"})
	p := newProject(t, "repos: [{name: r, url: %q, image: repos}]", r.Dir).
		plan("arms: {mine: {kind: command, run: [x], image: own}}\nsuites: [{suite: loop, arms: [gold, mine], rollouts: 2}]")
	jobsOf := func(p *proto.Plan) map[string]ledger.Draft {
		jobs := map[string]ledger.Draft{}
		for _, j := range draftsOf(p)[0].Jobs {
			jobs[fmt.Sprint(j.Step, "/", j.Arm, "/", j.Rollout)] = j
		}
		return jobs
	}
	const verify, gold, mine, grade = "verify//0", "edit/gold/1", "edit/mine/1", "grade/mine/1"
	first, toolsets := jobsOf(p), plan.Toolsets(p)
	if len(first) != 9 || first[grade].Stem != first["grade/gold/2"].Stem || first[mine].Stem == first["edit/mine/2"].Stem ||
		first[mine].ReadsNeeds || !first[grade].ReadsNeeds {
		t.Fatalf("got %+v", first)
	}
	for job, image := range map[string]string{verify: "repos", gold: "repos", mine: "own", grade: "repos"} {
		if toolset := toolsets[first[job].Toolset]; toolset.Image != image || !toolset.Dotnet {
			t.Errorf("%s runs with %v", job, toolset)
		}
	}
	for what, c := range map[string]struct {
		change func(*proto.Suite)
		anew   string
	}{
		"title":  {func(s *proto.Suite) { s.Tasks[0].Query = "other" }, gold + mine},
		"hints":  {func(s *proto.Suite) { s.Settings.HintNames = true }, gold + mine},
		"head":   {func(s *proto.Suite) { s.Tasks[0].Change.Head = "other" }, verify + gold + grade},
		"recipe": {func(s *proto.Suite) { s.Tasks[0].Repo.Recipe = &proto.Recipe{Framework: "net8.0"} }, verify + gold + mine + grade},
	} {
		other := proto.Clone(p)
		c.change(other.Suites[0])
		for _, job := range []string{verify, gold, mine, grade} {
			if changed := jobsOf(other)[job].Stem != first[job].Stem; changed != strings.Contains(c.anew, job) {
				t.Errorf("another %s changes the key of %s: %v", what, job, changed)
			}
		}
	}
}

func TestLoopSettingsAreRefusedWhereTheyMeanNothing(t *testing.T) {
	p := threeRepos(t)
	for text, says := range map[string]string{
		"suites: [{suite: localize, arms: [grep], tasks: 3}]":                                "takes no tasks",
		"suites: [{suite: loop, arms: [gold], tree: head}]":                                  "takes no tree",
		"suites: [{suite: loop, arms: [gold], tasks: 1}]\nminimums: {verified_tasks: 2}":     "could never meet",
		"suites: [{suite: loop, arms: [grep]}]":                                              `unknown arm "grep"`,
		"suites: [{suite: localize, arms: [grep]}]\nminimums: {verified_tasks: 1}":           "the sweep has none",
		"suites: [{suite: loop, arms: [gold]}]\nminimums: {semantic_repos: 1, tool: fusion}": `unknown arm "fusion"`,
	} {
		_, err := p.compile(text)
		testenv.Refused(t, err, says)
	}
}

func TestAPlanNamesTheFilesOfTheToolOfItsMinimums(t *testing.T) {
	suite := &proto.Suite{Arms: []*proto.Arm{{Files: "a"}, {}}, Minimums: &proto.Minimums{Tool: &proto.Arm{Files: "b"}}}
	if got := strings.Join(plan.Blobs(&proto.Plan{Suites: []*proto.Suite{suite, {}}}), " "); got != "a b" {
		t.Errorf("got the blobs %q, want a and b", got)
	}
}
