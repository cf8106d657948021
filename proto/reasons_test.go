package proto

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// givenReason finds a reason that the code names in a constant, or spells out where it ends a job.
var givenReason = regexp.MustCompile(`\b(?:[Rr]eason|Reject)[A-Z]\w* += "([a-z-]+)"` +
	`|(?:\bReason: +|\.(?:Lost|Skipped)\(|\.Classify\([^"\n]*, )"([a-z-]+)"`)

func TestEveryReasonThatTheCodeGivesHasARow(t *testing.T) {
	project, found := os.DirFS(".."), map[string]string{}
	for _, top := range []string{"cmd", "corpus", "internal", "orchestrator", "proto", "results", "worker"} {
		err := fs.WalkDir(project, top, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(project, path)
			for _, match := range givenReason.FindAllStringSubmatch(string(source), -1) {
				found[match[1]+match[2]] = path
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, reason := range []string{"no-worker", "flaky", "unknown-step", "setup-failed", "wedged"} {
		if found[reason] == "" {
			t.Errorf("the search overlooks %s, and so others that are written like it", reason)
		}
	}
	delete(found, ReasonNoPrediction) // such a job is scored
	for reason, path := range found {
		if _, known := reasons[reason]; !known {
			t.Errorf("%s gives the reason %q, which has no row in reasons.go", path, reason)
		}
	}
}

func TestWhatASkipMeans(t *testing.T) {
	for reason, want := range map[string][2]bool{
		ReasonTaskInvalid: {false, false}, RejectFlaky: {false, false}, ReasonToolAbsent: {true, false}, ReasonUnverified: {true, false},
		"no-worker": {true, true}, "from-a-later-release": {true, true}, "": {true, true},
	} {
		if got := [2]bool{SkipIsMissing(reason), SkipLeavesIncomplete(reason)}; got != want {
			t.Errorf("%q: missing and incomplete are %v, want %v", reason, got, want)
		}
	}
	want := []string{ReasonNewAPI, RejectNoTests, ReasonStoppedEarly, ReasonTaskInvalid, RejectNoSignal, ReasonTreeMissing, ReasonUnverified}
	if got := PlannedSkips(); !slices.Equal(got, want) {
		t.Errorf("a plan skips for %v, want %v", got, want)
	}
}
