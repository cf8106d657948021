package report

import (
	"fmt"
	"strings"

	"assay/internal/ledger"
	"assay/internal/term"
)

// Progress is a run's jobs, its spend and its longest wait, in one line.
func Progress(s ledger.Status) string {
	t := s.Jobs
	parts := []string{fmt.Sprintf("%d/%d jobs", t.Planned-t.Left(), t.Planned)}
	for i, n := range []int{t.Running, t.Reused, t.Lost, t.Skipped, t.Unserved} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", []string{"running", "reused", "lost", "skipped", "that no worker can take"}[i]))
		}
	}
	switch {
	case s.Rehearsal:
		parts = append(parts, "rehearsal")
	case s.Account != nil:
		parts = append(parts, s.Account.String())
	}
	if len(s.Waits) > 0 {
		parts = append(parts, Waiting(s.Waits[0]))
	}
	return strings.Join(parts, ", ")
}

// Waiting says how many jobs have waited, for how long and why.
func Waiting(w ledger.Wait) string {
	return fmt.Sprintf("%s waiting for %.0f min: %s", term.Count(w.Jobs, "job"), w.Seconds/60, term.Brief(w.Cause, 300))
}
