package compare

import (
	"slices"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/results"
)

func TestWhatCannotBeComparedIsRefused(t *testing.T) {
	measured := &results.Scorecard{Run: "real", Suites: []results.Suite{{Name: "loop"}}}
	for want, other := range map[string]*results.Scorecard{
		"run other is a rehearsal": {Run: "other", Rehearsal: true},
		"share no task":            {Run: "other", Suites: []results.Suite{{Name: "localize"}}},
	} {
		for _, pair := range [][2]*results.Scorecard{{measured, other}, {other, measured}} {
			if _, err := Runs(pair[0], pair[1]); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestOnlyASweepsSettingsCountAsChanged(t *testing.T) {
	if got := linesOnlyIn("# why\r\nname: a\r\n\r\nseed: 2", "name: a\nseed: 1\n"); !slices.Equal(got, []string{"seed: 2"}) {
		t.Errorf("changed lines: %q", got)
	}
}
