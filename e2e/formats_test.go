package e2e

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/testenv"
)

func TestReportsInEveryFormat(t *testing.T) {
	t.Parallel()
	u, repo := testenv.NewUser(t), testenv.NewRepo(t)
	const title = `=SUM(1,2) fix the <b>parser</b> | "quoted" ]]>`
	repo.Commit("Start", map[string]string{"A.cs": ""})
	change := repo.Commit(title, map[string]string{"A.cs": "// <i>\x1b[2J"})
	u.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos: [{name: lib, url: %q, commit: %q, changes: [%[2]q]}]", repo.Dir, change),
		"sweep.yaml": `name: formats
corpus: corpus.yaml
attempts: 1
arms:
  right: {kind: command, run: [echo, A.cs]}
  wrong: {kind: command, run: [echo, B.cs]}
  broken: {kind: command, run: [sh, -c, 'printf "<%s>\033[2J" i >&2; exit 3']}
suites: [{suite: localize, arms: [right, wrong, broken]}]`,
	})
	for args, want := range map[string]string{
		"--format htm": "html", "-o card.pdf": "--format", "-o absent/card.md": "folder", "--json --format csv": "different",
		"--tasks -o card.md": "--tasks",
	} {
		if said := u.Run(2, append([]string{"run", "sweep.yaml"}, strings.Fields(args)...)...).Stderr; !strings.Contains(said, want) {
			t.Errorf("%s: %s", args, said)
		}
	}

	printed := u.Run(4, "run", "sweep.yaml", "--sandbox", "process", "-o", "card.html").Stdout
	file, err := os.ReadFile(filepath.Join(u.Dir, "card.html"))
	testenv.Check(t, err)
	for _, text := range []string{string(file), u.Run(0, "report", "--format", "markdown").Stdout} {
		if printed != "" || strings.Contains(text, "<i>") || strings.Contains(text, "\x1b") || !strings.Contains(text, "Jobs lost") ||
			!strings.Contains(text, "corpus: corpus.yaml") {
			t.Errorf("printed %q, and wrote:\n%s", printed, text)
		}
	}

	rows, err := csv.NewReader(strings.NewReader(u.Run(0, "report", "--tasks").Stdout)).ReadAll()
	testenv.Check(t, err)
	var got []string
	for _, row := range rows[1:] {
		for _, column := range []string{"title", "arm", "lost", "recall"} {
			got = append(got, row[slices.Index(rows[0], column)])
		}
	}
	want := []string{"'" + title, "right", "0", "1", "'" + title, "wrong", "0", "0", "'" + title, "broken", "1", ""}
	if !slices.Equal(got, want) {
		t.Errorf("the tasks are %q, want %q", got, want)
	}

	var junit struct {
		Failures int      `xml:"failures,attr"`
		Errors   int      `xml:"errors,attr"`
		Output   []string `xml:"testsuite>testcase>system-out"`
	}
	testenv.Check(t, xml.Unmarshal([]byte(u.Run(0, "report", "--format", "junit").Stdout), &junit))
	if junit.Failures != 1 || junit.Errors != 2 || len(junit.Output) != 4 || !strings.HasPrefix(junit.Output[1], title) {
		t.Errorf("JUnit: %+v", junit)
	}

	var schema jsonschema.Schema
	testenv.Check(t, json.Unmarshal([]byte(u.Run(0, "report", "--schema").Stdout), &schema))
	resolved, err := schema.Resolve(nil)
	testenv.Check(t, err)
	var card any
	u.Run(0, "report", "--format", "json").JSON(&card)
	testenv.Check(t, resolved.Validate(card))

	read, write, err := os.Pipe()
	testenv.Check(t, err)
	defer write.Close()
	testenv.Check(t, read.Close())
	cmd := u.Command("report")
	cmd.Stdout = write
	if cmd.Run() == nil || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("into a closed pipe: %v", cmd.ProcessState)
	}
}
