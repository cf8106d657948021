package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
)

// scriptRunner reports each script in checks/ as a test.
const scriptRunner = `exec > "$1/report.xml"
echo '<testsuite name="checks">'
for check in checks/*_test.sh; do
	echo "<testcase name='$(basename $check .sh)'>"; sh -e $check >&2 || printf '<failure>\033[31mred</failure>'; echo '</testcase>'
done
echo '</testsuite>'
`

func TestAnEditIsGradedShownAndExportedWhole(t *testing.T) {
	t.Parallel()
	u, source := testenv.NewUser(t), testenv.NewRepo(t)
	repo := calcRepo{source, t, source.Commit("Start", map[string]string{".gitignore": "*.json\n", "run": scriptRunner,
		"shop/test/menu": "th\xe9\n1\n", "checks/kept_test.sh": "test -s run\ngrep -q th shop/test/menu\n"})}
	fix := repo.patch(map[string]string{"shop/price": "2\n"})
	check := repo.patch(map[string]string{"checks/price_test.sh": "cat shop/price shop/test/menu shop/*.json | grep -aqx 2\n"})
	u.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf(`repos: [{name: calc, url: %s, recipe: {test: [sh, run, "{{results}}"]}}]`, repo.Dir),
		"instances.jsonl": jsonLine(map[string]any{"instance_id": "acme__calc-1", "base_commit": repo.base,
			"problem_statement": "The price of tea is two", "patch": fix, "test_patch": check,
			"FAIL_TO_PASS": "price_test", "PASS_TO_PASS": []string{"kept_test", "[100%]"}}),
	})
	run := func(arms map[string]any, want map[string]float64) results.Scorecard {
		u.Write(map[string]string{"sweep.yaml": jsonLine(map[string]any{"corpus": []string{"corpus.yaml", "instances.jsonl"}, "arms": arms,
			"suites": []any{map[string]any{"suite": "loop", "arms": slices.Sorted(maps.Keys(arms))}}})})
		var card results.Scorecard
		u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
		for _, arm := range card.Suites[0].Arms {
			if got := arm.Metrics["pass_at_1"].Value; got != want[arm.Arm] || arm.Jobs.Scored != 1 {
				t.Errorf("%s: pass_at_1 is %v over %+v: %+v", arm.Arm, got, arm.Jobs, arm.Reasons)
			}
		}
		return card
	}
	shell := func(script string) any {
		return map[string]any{"kind": "command", "run": []string{"sh", "-ec", script}}
	}
	card := run(map[string]any{
		"latin":   shell(`printf 'th\351\n2\n' > shop/test/menu`),
		"forced":  shell("echo 2 > shop/a.json; git add -f shop/a.json"),
		"ignored": shell("echo 2 > shop/a.json"),
		"hollow":  shell("echo 2 > shop/test/menu; echo true > checks/kept_test.sh"),
	}, map[string]float64{"latin": 1, "forced": 1, "ignored": 0, "hollow": 0})
	if notes := strings.Join(card.Suites[0].Notes, "\n"); !strings.Contains(notes, "leaves out some listed tests of 1 instance") {
		t.Errorf("notes: %s", notes)
	}

	var jobs []results.Job
	u.Run(0, "status", card.Run, "--jobs", "--json").JSON(&jobs)
	at := slices.IndexFunc(jobs, func(j results.Job) bool { return j.Arm == "ignored" && j.Step == proto.StepEdit })
	shown := u.Run(0, "show", strconv.FormatInt(jobs[at].Job, 10)).Stdout
	for _, want := range []string{"shop/a.json: ignored by *.json in .gitignore", "[100%]: it is neither the name nor the docstring"} {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in:\n%s", want, shown)
		}
	}

	exported := u.Run(0, "export", card.Run, "--arm", "latin").Stdout
	if !strings.Contains(exported, "GIT binary patch") {
		t.Errorf("exported %s", exported)
	}
	const text = "--- a/shop/test/menu\n+++ b/shop/test/menu\n@@ -1,2 +1,2 @@\n-th\xe9\n-1\n+th\xe8\n+2\n"
	u.Write(map[string]string{"exported.jsonl": exported, "python.jsonl": jsonLine(results.Prediction{Instance: "acme__calc-1", Patch: text})})
	file := func(name string) any { return map[string]any{"kind": "predictions", "files": name} }
	run(map[string]any{"exported": file("exported.jsonl"), "python": file("python.jsonl")}, map[string]float64{"exported": 1, "python": 1})
}
