package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
)

func TestGatesAreResolvedOrRefused(t *testing.T) {
	for entry, want := range map[string]string{
		"metric: recall, at_least: 0.6":                                "[grep value 0.6 false ][bm25 value 0.6 false ]",
		"metric: recall, within_points: 5":                             "[bm25 difference -0.05 false grep]",
		"metric: timeout_rate, within_points: 0, against: bm25":        "[grep difference 0 true bm25]",
		"metric: recall, arm: grep, baseline: b, within_percent: 10":   "[grep ratio 0.9 false ]",
		"metric: latency_ms, statistic: p95, within_percent: 15":       "[bm25 ratio 1.15 true grep]",
		"metric: recal, at_least: 0.6":                                 `s.yaml:4: unknown metric "recal"; did you mean "recall"?`,
		"metric: recall, at_least: 0.6, suite: localise":               `did you mean "localize"?`,
		"metric: recall, at_least: 0.6, arm: bm52":                     `did you mean "bm25"?`,
		"metric: recall, within_points: 5, against: main":              "use baseline:",
		"metric: recall, within_points: 5, arm: grep":                  "with itself",
		"metric: recall, at_least: 60":                                 "write 0.6",
		"metric: recall":                                               "exactly one limit",
		"metric: recall, at_least: 0.1, at_most: 0.2":                  "exactly one limit",
		"metric: recall, at_least: 0.1, baseline: b":                   "is absolute",
		"metric: recall, at_least: 0.1, statistic: median":             "only times and tokens",
		"metric: recall, at_least: 0.1, decide: point":                 "unknown decide",
		"metric: recall, within_points: -5":                            "from 0 up",
		"metric: tokens, within_points: 5":                             "use within_percent",
		"metric: files, within_percent: 5":                             "neither better nor worse",
		"metric: low_signal_f1, at_least: 0.5":                         "no value for a single task",
		"metric: recall, within_points: 5, baseline: b, against: bm25": "remove one",
	} {
		doc, err := strict.Parse("s.yaml", []byte("corpus: c.yaml\nsuites: [{suite: localize, arms: [grep, bm25]}]\ngates:\n- {"+entry+"}"))
		testenv.Check(t, err)
		s, err := sweep.FromDoc(doc)
		testenv.Check(t, err)
		p, err := plan.Check(s)
		got := ""
		for _, g := range p.GetGates() {
			got += fmt.Sprintf("[%s %s %v %v %s]", g.Arm, g.Form, g.Limit, g.AtMost, g.Against)
		}
		if got != want && !(fault.IsInput(err) && strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %s and %v, want %s", entry, got, err, want)
		}
	}
}
