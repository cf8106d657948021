package sweep_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/orchestrator/sweep"
	_ "assay/suites/all" // registers the suites
)

func load(t *testing.T, text string) (*sweep.Sweep, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"nightly.yaml": text})
	return sweep.Load(filepath.Join(dir, "nightly.yaml"))
}

const minimal = "corpus: [c.yaml, builtin:eshop]\nsuites: [{suite: localize, arms: [grep, {arm: bm25, sample: 2}]}]\n"

func TestDefaultsAndPaths(t *testing.T) {
	s, err := load(t, minimal+"clones: {a: ../a}")
	testenv.Check(t, err)
	dir := filepath.Dir(s.Doc.Path)
	if s.Name != "nightly" || s.Seed != 1 || s.Attempts != 3 || s.Clones.ByName["a"] != filepath.Join(dir, "..", "a") ||
		!slices.Equal(s.Corpus, []string{filepath.Join(dir, "c.yaml"), "builtin:eshop"}) ||
		!slices.Equal(s.Suites[0].Arms, []sweep.ArmRef{{Arm: "grep"}, {Arm: "bm25", Sample: 2}}) {
		t.Errorf("got %+v", s)
	}
}

func TestBadSweeps(t *testing.T) {
	const suite = "corpus: c.yaml\nsuites:\n- suite: localize\n  "
	for text, says := range map[string]string{
		"suites: []":                                 "a sweep needs corpus:",
		"corpus: c.yaml":                             "a sweep needs suites:",
		"repos: [{name: a, url: b}]":                 "this is a corpus, not a sweep",
		suite + "arms: []":                           ":4: suite localize needs arms:",
		suite + "arms: [a, a]":                       ":4: arm \"a\" is listed twice",
		suite + "arms: [{sample: 2}]":                ":4: this entry needs arm:",
		suite + "arms: [a]\n  tree: haed":            `:5: unknown tree "haed"; did you mean "head"?`,
		suite + "arms: [a]\n  per-repo: 1":           `:5: unknown key "per-repo"; did you mean "per_repo"?`,
		suite + "arms: [a]\n  rollouts: 0":           ":5: rollouts must be above 0",
		suite + "arms: [a]\n  repos: []":             ":5: repos names nothing",
		minimal + "budget: {usd: -1}":                ":3: usd must be above 0",
		minimal + "arms: {a: {run: ls -l}}":          ":3: run: give a list",
		minimal + strings.Repeat("#", sweep.MaxSize): "limit of 1 MB",
	} {
		_, err := load(t, text)
		testenv.Refused(t, err, "nightly.yaml", says)
	}
}

func TestAnArmAdjustsOrExtendsABuiltin(t *testing.T) {
	s, err := load(t, minimal+"arms:\n  codegraph: {timeout: 1m, env: {A: b}}\n  wide: {extends: codegraph, params: {max_files: 40}, "+
		"session: false}")
	testenv.Check(t, err)
	adjusted, err := s.Arm("codegraph", "retrieval", nil)
	testenv.Check(t, err)
	if adjusted.Timeout != time.Minute || adjusted.Env["A"] != "b" || adjusted.Env["DO_NOT_TRACK"] != "1" || adjusted.Run[0] != "codegraph" {
		t.Errorf("adjusted: %+v", adjusted)
	}
	wide, err := s.Arm("wide", "retrieval", nil)
	testenv.Check(t, err)
	if wide.Params["max_files"] != "40" || *wide.Session || wide.Timeout != 0 {
		t.Errorf("extended: %+v", wide)
	}
}

func TestBadArms(t *testing.T) {
	for arm, says := range map[string]string{
		`{run: [x]}`:                                      "needs kind:",
		`{kind: comand}`:                                  `did you mean "command"?`,
		`{kind: command}`:                                 "needs run:",
		`{kind: mcp, run: [x]}`:                           "needs calls:",
		`{kind: grep, run: [x]}`:                          "kind grep takes no run",
		`{extends: codegrpah}`:                            `did you mean "codegraph"?`,
		`{extends: codegraph, params: {max_file: 1}}`:     `did you mean "max_files"?`,
		`{kind: bm25, params: {b: 2}}`:                    "b must be a number",
		`{kind: command, run: [x, "{{qeury}}"]}`:          `did you mean "query"?`,
		`{kind: command, run: [x], index: ["{{query}}"]}`: "{{query}} has no value in index",
		`{kind: command, run: [x], extract: "("}`:         "extract is not a pattern",
		`{kind: claude, busy: "("}`:                       "busy is not a pattern",
		`{kind: command, run: [x], warm_up: 1m}`:          "kind command takes no warm_up",
	} {
		s, err := load(t, minimal+"arms:\n  mine: "+arm)
		testenv.Check(t, err)
		_, err = s.Arm("mine", "retrieval", nil)
		testenv.Refused(t, err, "nightly.yaml:4:", says)
	}
}

func TestASuiteGetsItsOptionsThroughAliasesAndMerges(t *testing.T) {
	type Options struct {
		Ending string `yaml:"ending"`
	}
	sweep.Register("own", sweep.Syntax{Arms: &sweep.ArmSet{Name: "own"}, Options: &Options{Ending: ".cs"}})
	s, err := load(t, `corpus: c.yaml
suites:
- &first {suite: &suite own, arms: [a]}
- {<<: *first}
- {<<: *first, ending: .fs}
- {suite: *suite, arms: [a], ending: .vb}
`)
	testenv.Check(t, err)
	for i, want := range []string{".cs", ".cs", ".fs", ".vb"} {
		if got, ok := s.Suites[i].Options.(*Options); !ok || got.Ending != want {
			t.Errorf("entry %d has the options %+v, want the ending %s", i, s.Suites[i].Options, want)
		}
	}
}
