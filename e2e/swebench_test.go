package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/compare"
)

const (
	calc      = "def half(n):\n    return n // 2\n\n\ndef double(n):\n    return 2 * n\n"
	calcTests = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n\n\ndef test_unlisted():\n    assert False\n"
	halfTests = "import pytest\nfrom calc import half\n\n\n@pytest.mark.parametrize('n', [3, 4, 5])\ndef test_half(n):\n" +
		"    assert 2 * half(n) == n\n"
)

// calcRepo is a Python repository whose half rounds down.
type calcRepo struct {
	*testenv.Repo
	t    *testing.T
	base string
}

func newCalcRepo(t *testing.T) calcRepo {
	r := testenv.NewRepo(t)
	return calcRepo{r, t, r.Commit("Start", map[string]string{"calc.py": calc, "tests/test_calc.py": calcTests})}
}

func (r calcRepo) patch(files map[string]string) string {
	testenv.Write(r.t, r.Dir, files)
	r.Git("add", "--all")
	defer r.Git("reset", "--hard")
	return r.Git("diff", "--cached")
}

func (r calcRepo) fix(body string) string {
	return r.patch(map[string]string{"calc.py": strings.Replace(calc, "n // 2", body, 1)})
}

func (r calcRepo) instance(n int, patch, testPatch, passing string) string {
	return jsonLine(map[string]any{"repo": "acme/calc", "instance_id": fmt.Sprint("acme__calc-", n), "base_commit": r.base,
		"problem_statement": "half(3) should be 1.5",
		"patch":             patch, "test_patch": testPatch, "FAIL_TO_PASS": `["tests/test_half.py::test_half"]`,
		"PASS_TO_PASS": []string{"tests/test_calc.py::" + passing}})
}

func jsonLine(value any) string {
	line, _ := json.Marshal(value)
	return string(line) + "\n"
}

// It leaves the bug, and fails if it can see the real change or its tests.
const lookingSubject = `! git cat-file --batch-all-objects --batch | grep -q -e test_half -e 'n / 2' && ` +
	`test ! -e tests/test_half.py && test "$0" = 'half(3) should be 1.5'`

func TestPythonInstancesAreGradedThroughJUnitXML(t *testing.T) {
	t.Parallel()
	u, repo := testenv.NewUser(t), newCalcRepo(t)
	pytest := testenv.Tool(t, "pytest-3")
	// No .NET SDK is on this PATH.
	u.Env = append(u.Env, "PATH="+strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "dotnet"))
		return err == nil && dir != "/usr/bin" && dir != "/bin"
	}), ":"))
	fix, tests := repo.fix("n / 2"), repo.patch(map[string]string{"tests/test_half.py": halfTests})
	predictions := map[string]string{
		"right": repo.fix("n * 0.5"), "one-row": repo.fix("1.5 if n == 3 else n // 2"), "empty": "",
		"stale": strings.Replace(fix, "-    return n // 2", "-    return 0", 1),
		"breaks": repo.patch(map[string]string{"calc.py": strings.NewReplacer("n // 2", "n / 2", "2 * n", "n").Replace(calc),
			"tests/test_calc.py": "def test_double():\n    pass\n"}),
	}
	arms := "  missing: {kind: predictions, files: missing.jsonl}\n"
	for arm, patch := range predictions {
		u.Write(map[string]string{arm + ".jsonl": jsonLine(results.Prediction{Instance: "acme__calc-1", Model: arm, Patch: patch})})
		arms += fmt.Sprintf("  %s: {kind: predictions, files: %[1]s.jsonl}\n", arm)
	}
	u.Write(map[string]string{
		"missing.jsonl": jsonLine(results.Prediction{Instance: "acme__other-9", Patch: fix}),
		"instances.jsonl": repo.instance(1, fix, tests, "test_double") + repo.instance(2, fix, tests, "test_gone") +
			repo.instance(3, predictions["stale"], tests, "test_double"),
		"corpus.yaml": fmt.Sprintf(
			`repos: [{name: calc, url: %s, recipe: {env: {PYTHONPATH: .}, test: [%s, "--junitxml={{results}}/tests.xml", "{{test_files}}"]}}]`,
			repo.Dir, pytest),
		"sweep.yaml": "corpus: [corpus.yaml, instances.jsonl]\nattempts: 1\narms:\n" + arms + "  looks: {kind: command, run: [sh, -c, " +
			strings.TrimSpace(jsonLine(lookingSubject)) + `, "{{query}}"]}
suites: [{suite: loop, arms: [noop, gold, right, one-row, breaks, empty, stale, missing, looks]}]`,
	})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	suite := card.Suites[0]
	for i, metric := range []string{"failure_tests", "pass_at_1", "pass_at_1", "failure_tests", "failure_tests", "failure_tests",
		"failure_patch", "failure_patch", "failure_tests"} {
		if arm := suite.Arms[i]; arm.Metrics[metric].Value != 1 ||
			arm.Jobs != (results.Jobs{Planned: 3, Scored: 1, Skipped: 2, Reused: arm.Jobs.Reused}) {
			t.Errorf("%s: %s is %v, of %+v: %+v", arm.Arm, metric, arm.Metrics[metric].Value, arm.Jobs, arm.Reasons)
		}
	}
	for _, want := range []string{"1 red-on-gold", "1 task-invalid", "missing has no prediction for 2 tasks",
		"for no task of this suite, such as acme__other-9"} {
		if !strings.Contains(strings.Join(suite.Notes, "\n"), want) {
			t.Errorf("%q is not in %q", want, suite.Notes)
		}
	}
	var gold results.Prediction
	u.Run(0, "export", card.Run, "--format", "swebench", "--arm", "gold").JSON(&gold)
	if gold.Instance != "acme__calc-1" || !strings.Contains(gold.Patch, "+    return n / 2") || strings.Contains(gold.Patch, "test_half") {
		t.Errorf("exported %+v", gold)
	}
}

func TestLeaderboardShowsTiesAsTies(t *testing.T) {
	t.Parallel()
	u, repo := testenv.NewUser(t), newCalcRepo(t)
	fix, instances := repo.fix("n / 2"), ""
	for n := range 15 {
		instances += strings.Replace(repo.instance(n, fix, "", "test_double"), "should be 1.5", fmt.Sprint("number ", n), 1)
	}
	u.Write(map[string]string{"instances.jsonl": instances, "corpus.yaml": "repos: [{name: calc, extensions: py, url: " + repo.Dir + "}]"})
	for name, c := range map[string]struct {
		script string
		tasks  int
	}{"never": {"true", 14}, "always": {"echo calc.py", 15}, "mostly": {"case $0 in *' 0') ;; *) echo calc.py;; esac", 15}} {
		u.Write(map[string]string{"sweep.yaml": fmt.Sprintf(
			`{name: %s, corpus: [corpus.yaml, instances.jsonl], arms: {%[1]s: {kind: command, run: [sh, -c, %q, "{{query}}"]}},
  suites: [{suite: localize, arms: [%[1]s], per_repo: %[3]d}]}`, name, c.script, c.tasks)})
		u.Run(0, "run", "sweep.yaml", "--sandbox", "process")
	}
	var l compare.Leaderboard
	u.Run(0, "compare", "never", "mostly", "always", "--json").JSON(&l)
	b, got := l.Boards[0], ""
	for _, e := range b.Entries {
		got += fmt.Sprintf("%d %s %.2f %v; ", e.Rank, e.Name, e.Value.Value, e.TiedWith)
	}
	if want := "1 always 1.00 [mostly]; 1 mostly 0.93 [always]; 3 never 0.00 []; "; got != want || b.Shared != 14 || b.LeftOut != 1 {
		t.Errorf("on %d tasks without %d: %s, want %s", b.Shared, b.LeftOut, got, want)
	}
	if d := b.Pairs[1].Difference; len(b.Pairs) != 3 || d.Value != -1 || *d.PAdjusted != 3**d.P {
		t.Errorf("the smallest of three p-values must be tripled: %+v", b.Pairs)
	}
	if text := u.Run(0, "compare", "mostly", "always", "--full").Stdout; strings.Count(text, "1=") != 2 ||
		!strings.Contains(text, "mostly − always") {
		t.Errorf("two runs with no arm in common:\n%s", text)
	}
	u.Run(2, "compare", "never", "always", "never")
}
