package ledger

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// matches returns, sorted, the first group of each match in a file.
func matches(t *testing.T, path, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func TestTheTableOfStatesNamesEachTransition(t *testing.T) {
	statements := matches(t, "jobsql/transitions.sql", `(?m)^-- name: (\w+)`)
	documented := matches(t, "../../docs/architecture.md", "(?m)^\\| `([A-Z][a-z]\\w+)` \\|")
	if len(statements) == 0 || !slices.Equal(statements, documented) {
		t.Errorf("transitions.sql has %v, and docs/architecture.md has %v", statements, documented)
	}
}

func TestOnlyTheTransitionsUpdateAJobsState(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	setsState := regexp.MustCompile(`\bstate\b`)
	for _, file := range files {
		for _, assignments := range matches(t, file, `(?s)UPDATE\s+jobs\b(.*?)(?:WHERE|\x60)`) {
			if setsState.MatchString(assignments) {
				t.Errorf("%s updates a job's state with%s; move the statement to jobsql/transitions.sql", file, assignments)
			}
		}
	}
}
