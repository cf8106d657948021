package e2e

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

// wantMetrics checks an arm's values, each with the number of tasks behind it.
func wantMetrics(t *testing.T, s results.Suite, arm string, want map[string][2]float64) {
	t.Helper()
	metrics := s.Arms[s.ArmIndex(arm)].Metrics
	for name, w := range want {
		if v := metrics[name]; v.Value != w[0] || v.N != int(w[1]) {
			t.Errorf("%s of %s in %s is %v over %d tasks, want %v over %v", name, arm, s.Name, v.Value, v.N, w[0], w[1])
		}
	}
}

func tasksBy(s results.Suite, label string) map[string]int {
	sizes := map[string]int{}
	for _, b := range s.Breakdowns {
		for _, g := range b.Groups {
			if b.By == label {
				sizes[g.Value] = g.Tasks
			}
		}
	}
	return sizes
}

// scribble writes each edit into the workspace, and fails if an earlier one is still there.
const scribble = `#!/bin/sh
[ -z "$(git diff --name-only | grep -v Product.cs)" ] || exit 9
cat "$2" >"$1"
echo >>"$HOME/asked"
if [ "$(wc -l <"$HOME/asked")" = 1 ]; then echo "verdict: abstain"; else echo "verdict: broken"; fi
`

// guess suggests for a typo a name that no one declares.
const guess = `#!/bin/sh
echo "verdict: broken"
echo "repair: $(git diff --no-index --word-diff=porcelain --word-diff-regex='[A-Za-z_]+' "$1" "$2" |
  sed -n 's/^+\([A-Za-z_]\)/\1/p') -> Elsewhere"
`

func TestVerdictsOnTheSample(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	u := testenv.NewUser(t)
	u.Write(map[string]string{"scribble": scribble, "guess": guess, "sweep.yaml": `
corpus: builtin:sample
attempts: 1
arms:
  scribble: {kind: command, files: [scribble], run: ["{{arm}}/scribble", "{{file}}", "{{content_file}}"], session: true}
  guess: {kind: command, files: [guess], run: ["{{arm}}/guess", "{{file}}", "{{content_file}}"]}
suites:
  - {suite: checkgate, repos: Pantry, mutants: 1000, arms: [{arm: dotnet-build, sample: 2}, syntax-only, {arm: scribble, sample: 9}],
     sample: 27}
  - {suite: diagbench, repos: Pantry, mutants: 1000, arms: [nearest-name, {arm: guess, sample: 1}]}
gates:
  - {suite: checkgate, arm: dotnet-build, metric: false_green_rate, at_most: 0, decide: value}
`})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--slots", "1", "--json").JSON(&card)
	gate, typos := card.Suites[0], card.Suites[1]

	families, classes := tasksBy(gate, "family"), tasksBy(gate, "class")
	for family, n := range families {
		if len(families) != 10 || (n != 3 && family != "curated") {
			t.Errorf("27 mutants are not 3 of each of 9 families: %v", families)
		}
	}
	if classes["neutral"] != 12+3 || classes["cross-file"] < 3 {
		t.Errorf("classes %v", classes)
	}
	wantMetrics(t, gate, "dotnet-build", map[string][2]float64{
		"accuracy": {1, 13}, "curated_accuracy": {1, 11}, "build_grade_rate": {1, 13}, "verdict_agreement": {},
	})
	if v := gate.Arms[0].Metrics["id_accuracy"]; v.Value != 1 {
		t.Errorf("dotnet-build names other errors than the labels: %v", v.Value)
	}
	// Of all that is broken, a parser sees only the missing semicolon.
	breaking := float64(classes["breaking"])
	wantMetrics(t, gate, "syntax-only", map[string][2]float64{
		"false_green_rate": {(breaking - 1) / breaking, breaking}, "false_green_cross_file_rate": {1, float64(classes["cross-file"])},
		"false_red_rate": {0, 15}, "curated_accuracy": {4.0 / 11, 11},
	})
	// It abstains once a session, and only the edit with a broken reference needs a second.
	wantMetrics(t, gate, "scribble", map[string][2]float64{"abstention_rate": {2.0 / 20, 20}})
	if m := gate.Arms[2].Metrics; m["accuracy"].N != 18 || m["false_red_rate"].Value != 1 || m["verdict_agreement"].N != 11 {
		t.Errorf("abstentions are not kept apart: %v", m)
	}

	// It cannot see a typo that is a word elsewhere, nor tell apart two names that are equally near.
	wantMetrics(t, typos, "nearest-name", map[string][2]float64{
		"repair_rate": {66.0 / 67, 67}, "fixed_rate": {65.0 / 67, 67}, "repair_success_rate": {65.0 / 66, 66},
	})
	wantMetrics(t, typos, "guess", map[string][2]float64{"repair_rate": {1, 1}, "fixed_rate": {0, 1}, "repair_success_rate": {0, 1}})
	if ids := tasksBy(typos, "diagnostic"); len(ids) != 3 ||
		!slices.Contains(typos.Notes, "Pantry yields "+strconv.Itoa(typos.Tasks)+" of the 1000 mutants asked for.") {
		t.Errorf("ids %v, notes %q", ids, typos.Notes)
	}
	var jobs []results.Job
	u.Run(0, "status", "--jobs", "--json").JSON(&jobs)
	for _, want := range []struct{ arm, task, text string }{
		{"syntax-only", "/rename-member", `(?s)rename-member, breaking\n.*compiler +broken \(CS\d+.*arm says +clean`},
		{"guess", "", `(?s)compiler +broken \(CS\d+.*-> Elsewhere\n.*repaired +broken`},
	} {
		job := jobs[slices.IndexFunc(jobs, func(j results.Job) bool { return j.Arm == want.arm && strings.Contains(j.Task, want.task) })]
		if text := u.Run(0, "show", strconv.FormatInt(job.Job, 10)).Stdout; !regexp.MustCompile(want.text).MatchString(text) {
			t.Errorf("the compiler's label is not beside the verdict of %s:\n%s", want.arm, text)
		}
	}
	if text := u.Run(0, "rescore", card.Run, "sweep.yaml").Stdout; !strings.Contains(text, "false_green_rate") {
		t.Errorf("rescored:\n%s", text)
	}
}

func TestVerdictsAccountForARepoWithoutMutants(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	b := newArmBench(t)
	b.shop("Add loose files")
	b.Write(map[string]string{
		"corpus.yaml": "repos: [{name: shop, url: " + strconv.Quote(b.repo.Dir) + "}]\n",
		"sweep.yaml":  "corpus: corpus.yaml\nsuites: [{suite: checkgate, arms: [syntax-only]}]\n",
	})
	if text := b.Run(0, "plan", "sweep.yaml", "--sandbox", "process").Stdout; !strings.Contains(text, "101 jobs") {
		t.Errorf("the plan does not count the mutants:\n%s", text)
	}
	b.run(0)
	if a := b.arm("syntax-only"); a.Jobs.Skipped != 1 || !strings.Contains(a.Reasons[0].Detail, "shop yields no mutant") {
		t.Errorf("jobs %+v, reasons %+v", a.Jobs, a.Reasons)
	}
}

func TestVerdictsRefuseBadEdits(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	for edit, want := range map[string]string{
		"repo: Pantri, file: a.cs, find: a, replace: b":                     `no repo "Pantri"`,
		"repo: Pantry, file: a.cs, find: a, replace: b":                     "Pantry has no file a.cs",
		"repo: Pantry, file: src/Pantry/Money.cs, find: public, replace: b": `"public" stands 3 times`,
		"repo: Pantry, file: src/Pantry/Money.cs, find: class":              "this needs replace:",
	} {
		u.Write(map[string]string{
			"edits.yaml": "edits:\n- {name: one, " + edit + "}\n",
			"sweep.yaml": "corpus: builtin:sample\nsuites: [{suite: checkgate, arms: [syntax-only], edits: edits.yaml}]\n",
		})
		if said := u.Run(2, "run", "sweep.yaml", "--sandbox", "process").Stderr; !strings.Contains(said, "edits.yaml:2: ") ||
			!strings.Contains(said, want) {
			t.Errorf("%s: %s", edit, said)
		}
	}
}
