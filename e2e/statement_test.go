package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

// sameFiles passes a test for each file in tests that equals its namesake in src.
const sameFiles = `{ echo '<testsuite>'; for f in tests/*; do n=${f#tests/}; echo "<testcase classname='T' name='$n'>"
cmp -s "$f" "src/$n" || echo '<failure/>'; echo '</testcase>'; done; echo '</testsuite>'; } > "$0/r.xml"`

func TestVerifiedTasksKeepTheirStatementsAndAreAskedWithThem(t *testing.T) {
	testenv.Slow(t)
	u, r := testenv.NewUser(t), testenv.NewRepo(t)
	change := func(message, name string) string {
		return r.Commit(message, map[string]string{"src/" + name: name, "tests/" + name: name})
	}
	change("Start", "old")
	const statement = "Keys are trimmed.\n\nValues stay as they are."
	stated, thin, empty := change("Fixes #1", "keys"), change("Security improvements", "depth"), change("Fixes #3\n\nSort by price.", "sort")
	red := r.Commit("Rename the old name", map[string]string{"tests/old": "new", "src/old": "other"})
	u.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("statement_by: model\nrepos: [{name: r, url: %q, recipe: {test: [sh, -c, %q, '{{results}}']},\n"+
			"  changes: [{commit: %s, statement: %q}, %s, %s, %s]}]", r.Dir, sameFiles, stated, statement, thin, empty, red),
		"sweep.yaml": fmt.Sprintf("corpus: valid.yaml\nsuites: [{suite: loop, arms: [gold, told]}]\n"+
			`arms: {told: {kind: command, run: [sh, -c, 'test "$0" != "$1" || printf keys > src/keys', "{{query}}", %q]}}`, statement),
	})
	says := func(text string, wanted ...string) {
		t.Helper()
		for _, w := range wanted {
			if !strings.Contains(text, w) {
				t.Errorf("%q is missing from\n%s", w, text)
			}
		}
	}
	verify := []string{"corpus", "verify", "corpus.yaml", "--sandbox", "process"}
	says(u.Run(0, append(verify, "-o", "valid.yaml")...).Stdout,
		"valid, text too thin", `the title is "Fixes #3", so a loop suite does not ask it`, "by cause\n  1 rejected (")
	written, err := os.ReadFile(filepath.Join(u.Dir, "valid.yaml"))
	testenv.Check(t, err)

	var reused results.Verified
	u.Run(0, append(verify, "--query", "message", "--json")...).JSON(&reused)
	if reused.Hold != 3 || reused.Thin != 2 || reused.SaysNothing != 1 || len(reused.Causes) != 1 || reused.Causes[0].Fix == "" {
		t.Errorf("got %+v", reused)
	}
	for _, task := range reused.Tasks {
		entry := fmt.Sprintf("%s # %s\n        kind: %s\n        verify_seconds: %v\n", task.Head, task.Title, task.Kind, task.VerifySeconds)
		if task.Holds && (task.Kind != "bug" || !strings.Contains(string(written), entry)) {
			t.Errorf("no %q in\n%s", entry, written)
		}
	}
	u.Run(4, append(verify, "--tasks", "3")...) // a loop suite would ask only two

	const asked = "a statement for 1 task (1 model-written), the title for 1 task"
	says(u.Run(0, "plan", "sweep.yaml", "--sandbox", "process").Stdout, asked, "The text of 1 task may be too thin")
	says(u.Run(0, "plan", "sweep.yaml", "--sandbox", "process", "--fresh").Stdout, "Verifying 2 tasks of loop takes about")
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	s := card.Suites[0]
	gold, told := s.Arms[0], s.Arms[1]
	if gold.Jobs.Skipped != 1 || told.Metrics["pass_at_1"].Value != 0.5 || gold.Metrics["wall_ms"].N != 0 || told.Metrics["wall_ms"].N != 2 {
		t.Errorf("got %+v", s.Arms)
	}
	if s.Asked.Summary() != asked || len(s.Asked.Thin) != 1 {
		t.Errorf("got %+v", s.Asked)
	}
	var again results.Verified
	u.Run(0, append(verify, "--json")...).JSON(&again)
	url, stop := startDashboard(t, u, "ui")
	defer stop()
	for _, task := range again.Tasks {
		if task.Head == stated {
			says(u.Run(0, "show", fmt.Sprint(task.Job)).Stdout, "model-written\n  Keys are trimmed.\n",
				"fail without the change: 1\n  fail-to-pass T.keys", "must keep passing: 1\n  pass-to-pass T.old")
			says(askDashboard(t, http.MethodGet, fmt.Sprint(url, "/jobs/", task.Job)),
				"<h2>Fixes #1</h2>", statement, "1 test of the change's own", "1 other test must keep passing")
		}
	}
}
