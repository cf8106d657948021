package plan_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
)

func TestBadMeasuringSuites(t *testing.T) {
	const timed = "suites: [{suite: performance, arms: [a]}]\narms:\n  a: "
	for text, says := range map[string]string{
		"suites: [{suite: performance, arms: [grep], operations: " +
			"[fnd]}]": `sweep.yaml:2: no arm of this suite has an operation "fnd"; did you mean "find"?`,
		"suites: [{suite: performance, arms: [grep, codegraph], operations: [impact]}]": `arm "grep" has none of the suite's operations`,
		"suites: [{suite: performance, arms: [grep], runs: 0}]":                         "runs must be above 0",
		"suites: [{suite: performance, arms: [grep], runs: 10001}]":                     "10000 at most",
		"suites: [{suite: reduce, arms: [strip], levels: [a, a]}]":                      "listed twice",
		"suites: [{suite: reduce, arms: [strip], levels: []}]":                          "levels names nothing",
		"suites: [{suite: review, arms: [grep], tree: base}]":                           "suite review takes no tree",
		timed + "{kind: command, operations: {index: {run: [x]}}}":                      "sweep.yaml:4: index is the name of the cold index",
		timed + "{kind: command, operations: {a.b: {run: [x]}}}":                        "cannot be part of a metric's name",
		timed + "{kind: command, operations: {b: {}}}":                                  "needs either run:",
		timed + "{kind: command, operations: {b: {calls: [{tool: x}]}}}":                "only an arm of kind mcp",
		timed + "{kind: command, operations: {b: {run: [x], expect: '('}}}":             "expect is not a pattern",
		timed + "{kind: command, operations: {b: {run: ['{{symbl}}']}}}":                `did you mean "symbol"?`,
		timed + "{kind: command, run: [x]}\ngates: [{metric: qery.n, at_least: 1}]":     `unknown metric "qery.n"`,

		"suites: [{suite: localize, arms: [a]}]\narms: {a: {kind: command, operations: {b: {run: [x]}}}}": "needs run:",
	} {
		doc, err := strict.Parse("sweep.yaml", []byte("corpus: corpus.yaml\n"+text))
		testenv.Check(t, err)
		s, err := sweep.FromDoc(doc)
		if err == nil {
			_, err = plan.Check(s)
		}
		testenv.Refused(t, err, says)
	}
}

func TestOperationsAddToABuiltinArms(t *testing.T) {
	suite := threeRepos(t).plan("arms: {grep: {operations: {count: {run: [wc], runs: 2}}}}\nsuites: [{suite: performance, arms: [grep], " +
		"runs: 4}]").Suites[0]
	var got []string
	for _, op := range suite.Arms[0].Operations {
		got = append(got, fmt.Sprint(op.Name, op.Runs))
	}
	if fmt.Sprint(got) != "[query4 count2 find4]" || suite.Rollouts != 3 {
		t.Errorf("operations %v in %d rollouts", got, suite.Rollouts)
	}
}

func TestReadingSetOfFusesList(t *testing.T) {
	r := testenv.NewRepo(t)
	base := r.Commit("Start", map[string]string{"A.cs": "1", "src/B.cs": "", "a.json": ""})
	head := r.Commit("Change", map[string]string{"A.cs": "2"})
	p := newProject(t, "repos: [{name: a, url: %q}]", r.Dir)
	load := func(readingSet string) {
		testenv.Write(t, p.dir, map[string]string{
			"repos.json": fmt.Sprintf(`{"tokenizer": "", "repos": [{"name": "a", "url": %q}]}`, r.Dir),
			"prs.json":   fmt.Sprintf(`[{"repo": "a", "base": %q, "head": %q, "reading_set": %s}]`, base, head, readingSet),
		})
		c, err := corpus.Load(filepath.Join(p.dir, "repos.json"), filepath.Join(p.dir, "prs.json"))
		testenv.Check(t, err)
		var manifest strings.Builder
		testenv.Check(t, c.WriteManifest(&manifest, p.dir, false))
		testenv.Write(t, p.dir, map[string]string{"corpus.yaml": manifest.String()})
	}
	for given, want := range map[string]string{`null`: "[]", `["SRC\\b.cs", "A.cs", "a.json"]`: "[A.cs src/B.cs]"} {
		load(given)
		if got := fmt.Sprint(p.tasks("review", "")[0].Truth.ReadingSet); got != want {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
	load(`["B.cs"]`)
	_, err := p.compile("suites: [{suite: review, arms: [grep]}]")
	testenv.Refused(t, err, `the reading set names "B.cs", which is not in the tree`)
}
