package e2e

import (
	"strings"
	"testing"

	"assay/internal/testenv"
)

func TestPlanDescribesAQuotaAndItsShortfall(t *testing.T) {
	testenv.Slow(t)
	testenv.Tool(t, "dotnet")
	u := testenv.NewUser(t)
	u.Write(map[string]string{"sweep.yaml": `corpus: builtin:sample
suites:
  - {suite: loop, name: few, arms: [gold, noop], rollouts: 2, tasks: 3}
  - {suite: loop, name: many, arms: [gold], tasks: 100}
`})
	var planned struct {
		Counts []struct {
			Suite, Step string
			Jobs        int
		}
		Notes map[string][]string
	}
	u.Run(0, "plan", "sweep.yaml", "--sandbox", "process", "--json").JSON(&planned)
	jobs := map[string]int{}
	for _, c := range planned.Counts {
		jobs[c.Suite+" "+c.Step] += c.Jobs
	}
	if jobs["few verify"] != 3 || jobs["few edit"] != 12 || jobs["few grade"] != 12 {
		t.Errorf("counted %v", jobs)
	}
	for suite, says := range map[string]string{"few": "until it has 3 tasks", "many": "shortfall"} {
		if !strings.Contains(strings.Join(planned.Notes[suite], " "), says) {
			t.Errorf("the notes of %s lack %q: %q", suite, says, planned.Notes)
		}
	}
}

func TestCorpusVerifyListsRejectsThatNeedNoBuild(t *testing.T) {
	testenv.Slow(t)
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": "1"})
	r.Commit("Trim keys", map[string]string{"A.cs": "2", "B.cs": "2"})
	r.Commit("Fix #12", map[string]string{"A.cs": "3", "B.cs": "3"})
	var verified struct {
		Hold     int
		Rejected map[string]int
		Tasks    []struct{ Status string }
	}
	testenv.NewUser(t).Run(0, "corpus", "verify", r.Dir, "--sandbox", "process", "--json").JSON(&verified)
	if len(verified.Tasks) != 2 || verified.Hold != 0 || verified.Rejected["no-tests"] != 2 {
		t.Errorf("got %+v", verified)
	}
}
