package page

import (
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
)

func TestMissingAnswersAreExplainedFirstAndMarkOnlyTheirSuite(t *testing.T) {
	suite := func(name, class, reason string, jobs results.Jobs) results.Suite {
		return results.Suite{Name: name, Arms: []results.Arm{
			{Arm: "mine", Jobs: jobs, Reasons: []results.Reason{{Class: class, Reason: reason, Jobs: 2, Detail: "it is not on PATH"}}}}}
	}
	fragment, err := Fragment(&results.Scorecard{State: "done", Suites: []results.Suite{
		suite("crashed", "lost", proto.ReasonCrash, results.Jobs{Lost: 2}),
		suite("absent", "skipped", proto.ReasonToolAbsent, results.Jobs{Skipped: 2}),
	}})
	testenv.Check(t, err)
	top, suites, _ := strings.Cut(string(fragment), "<section")
	if !strings.Contains(top, `"#suite-2-jobs">absent, jobs</a>: mine has 2 jobs skipped: it is not on PATH`) ||
		!strings.Contains(suites, `<h2>crashed <span class="sc-mark">Jobs lost`) || !strings.Contains(suites, "<h2>absent</h2>") {
		t.Errorf("got %s", fragment)
	}
}
