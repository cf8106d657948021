package e2e

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/compare"
)

func gateVerdicts(card results.Scorecard) (verdicts string) {
	for _, g := range card.Gates {
		verdicts += fmt.Sprintf("%s %s;", g.Verdict, g.BaselineRun)
	}
	return verdicts
}

func TestGatesBaselinesAndRescoring(t *testing.T) {
	s := newCountedSweep(t)
	const gates = "gates: [{metric: recall, at_least: 0.4, decide: value}, {metric: recall, baseline: main, within_percent: 10, " +
		"decide: value}]"
	s.define("arms: [one]", gates)
	s.Write(map[string]string{"search": countedSearch + "echo B.cs\n"})
	good := s.card(4, countedArgs("run", "sweep.yaml")...)
	s.expect("without a baseline", gateVerdicts(good), "pass ;inconclusive ;")
	s.Run(0, "baseline", "set", "main", good.Run)
	s.Run(4, "gate", good.Run)

	s.Write(map[string]string{"search": countedSearch})
	worse := s.card(3, countedArgs("run", "sweep.yaml")...)
	var c compare.Comparison
	s.Run(0, "compare", "main", "latest", "--json").JSON(&c)
	arm := c.Suites[0].Arms[0]
	s.expect("comparison", fmt.Sprint(arm.Difference["recall"].Value, len(arm.Flipped), arm.Flipped[0].Better), "-0.5 4 false")
	s.expect("its text", strings.Contains(s.Run(0, "compare", "main", "latest").Stdout, "4 tasks flipped on ndcg_at_10: 4 worse"), true)

	s.Run(0, "baseline", "set", "main", worse.Run)
	s.expect("list", strings.Contains(s.Run(0, "baseline", "list").Stdout, worse.Run), true)
	s.expect("sentence", strings.Contains(s.Run(3, "gate").Stdout, "one's recall is 0.5 times"), true)
	s.expect("under the moved baseline", gateVerdicts(s.card(0, "rescore", worse.Run, "sweep.yaml", "--json")), "pass ;pass "+worse.Run+";")
	s.Run(0, "gate")

	s.define("arms: [one], keep_absent: true", gates)
	rescored := s.card(3, "rescore", worse.Run, "sweep.yaml", "--json")
	s.expect("recall against another truth", int(100*rescored.Suites[0].Arms[0].Metrics["recall"].Value), 33)
	old := s.card(3, "rescore", worse.Run, "--json")
	s.expect("the old run", fmt.Sprint(gateVerdicts(old), old.Suites[0].Arms[0].Metrics["recall"].Value), "pass ;fail "+good.Run+";0.5")
	s.define("arms: [one], tree: head", gates)
	s.Run(2, "rescore", worse.Run, "sweep.yaml")
	s.expect("calls", len(s.calls()), 8)

	s.Run(0, "export", worse.Run, "-o", "run.assay")
	s.Run(2, "export", worse.Run, "--arm", "one")
	other := testenv.NewUser(t)
	archive := filepath.Join(s.Dir, "run.assay")
	other.Run(2, "import", archive, archive)
	var restored results.Scorecard
	other.Run(0, "import", archive, "--json").JSON(&restored)
	s.expect("imported without its baseline", gateVerdicts(restored), gateVerdicts(worse))

	if _, err := exec.LookPath("psql"); err != nil {
		testenv.Missing(t, "psql is not on PATH")
	}
	trend := s.Run(0, "psql", "--", "-Atc", "SELECT round(100 * value) FROM metrics WHERE metric = 'recall' ORDER BY created_at")
	s.expect("trend", trend.Stdout, "100\n50\n50\n33\n")
	s.expect("imported scores", other.Run(0, "psql", "--", "-Atc", "SELECT sum(value) FROM scores WHERE metric = 'recall'").Stdout, "2\n")
}

func TestAGatePassesOnTheBaselinesOwnOutcomes(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [one]",
		"gates: [{metric: recall, baseline: main, within_points: 5}, {metric: recall, baseline: main, within_percent: 5}]")
	first := s.card(4, countedArgs("run", "sweep.yaml")...)
	s.Run(0, "baseline", "set", "main", first.Run)
	same := s.card(0, countedArgs("run", "sweep.yaml")...)
	s.expect("difference and ratio", fmt.Sprint(*same.Gates[0].Low, *same.Gates[0].High, *same.Gates[1].Low, *same.Gates[1].High), "0 0 1 1")
	var c compare.Comparison
	s.Run(0, "compare", "main", same.Run, "--json").JSON(&c)
	arm := c.Suites[0].Arms[0]
	s.expect("comparison", fmt.Sprint(arm.Identical, *arm.Difference["recall"].Low, *arm.Difference["recall"].High), "4 0 0")

	s.Run(0, "export", same.Run, "-o", "run.assay")
	var restored results.Scorecard
	testenv.NewUser(t).Run(0, "import", filepath.Join(s.Dir, "run.assay"), "--json").JSON(&restored)
	s.expect("imported", gateVerdicts(restored), gateVerdicts(same))

	fresh := s.card(4, countedArgs("run", "sweep.yaml", "--fresh")...)
	s.expect("equal scores, measured anew", fmt.Sprintln(fresh.Gates[0].Verdict, *fresh.Gates[0].Value), "inconclusive 0\n")
}
