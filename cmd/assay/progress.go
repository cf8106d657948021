package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/ledger"
)

// tally is a run's jobs by status.
type tally struct {
	Planned int `json:"planned"`
	Scored  int `json:"scored"`
	Lost    int `json:"lost"`
	Skipped int `json:"skipped"`
	Running int `json:"running"`
	Pending int `json:"pending"`
	// Reused counts the scored jobs that an earlier run did.
	Reused int `json:"reused"`
}

func tallyOf(counts []ledger.Count) tally {
	var t tally
	byStatus := map[string]*int{"scored": &t.Scored, "lost": &t.Lost, "skipped": &t.Skipped, ledger.StatusRunning: &t.Running, ledger.StatusPending: &t.Pending}
	for _, c := range counts {
		t.Planned += c.Jobs
		if *byStatus[c.Status] += c.Jobs; c.Reused {
			t.Reused += c.Jobs
		}
	}
	return t
}

func (t tally) left() int { return t.Running + t.Pending }

// worked counts the jobs that took a worker's time.
func (t tally) worked() int { return t.Scored + t.Lost - t.Reused }

func (t tally) String() string {
	text := fmt.Sprintf("%d/%d jobs", t.Planned-t.left(), t.Planned)
	for i, n := range []int{t.Running, t.Reused, t.Lost, t.Skipped} {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, []string{"running", "reused", "lost", "skipped"}[i])
		}
	}
	return text
}

// progress shows how a run goes: a line that changes on a terminal, and a line now and then in a pipe.
type progress struct {
	console *console
	began   time.Time
	// before is how many jobs were worked when this command began.
	before  int
	printed time.Time
	last    string
}

const plainEvery = 10 * time.Second

func (p *progress) show(t tally, final bool) {
	if p.began.IsZero() {
		p.began, p.before = time.Now(), t.worked()
	}
	elapsed, line := time.Since(p.began), t.String()
	if worked := t.worked() - p.before; worked > 0 && t.left() > 0 && !final {
		line += fmt.Sprintf(", ETA %s", (elapsed / time.Duration(worked) * time.Duration(t.left())).Round(time.Second))
	}
	switch {
	case final:
		p.console.setStatus("")
		p.console.sayf("%s in %s", line, elapsed.Round(100*time.Millisecond))
	case isTerminal():
		const width = 24
		filled := width * (t.Planned - t.left()) / max(t.Planned, 1)
		p.console.setStatus(fmt.Sprintf("%s%s %s  %s", strings.Repeat("█", filled), strings.Repeat("░", width-filled), elapsed.Round(time.Second), line))
	case time.Since(p.printed) >= plainEvery && t.String() != p.last:
		p.console.say(line)
		p.printed, p.last = time.Now(), t.String()
	}
}

// follow shows a run's progress until it is no longer active and nothing of it runs, or ctx ends.
// It rides out an outage of the ledger, as the worker and the dispatcher do.
func (a *app) follow(ctx context.Context, l *ledger.Ledger, id string, finished <-chan struct{}) {
	p := progress{console: &a.console}
	defer a.console.setStatus("")
	for {
		began := time.Now()
		run, err := l.FindRun(ctx, id)
		if err == nil {
			var counts []ledger.Count
			if counts, err = l.Counts(ctx, id); err == nil {
				t := tallyOf(counts)
				over := run.State != ledger.RunActive && t.Running == 0
				if p.show(t, over); over {
					return
				}
			}
		}
		// Counting a large run is work, which must stay a small part of the database's.
		select {
		case <-ctx.Done():
			return
		case <-finished:
		case <-time.After(min(max(250*time.Millisecond, 20*time.Since(began)), 30*time.Second)):
		}
	}
}
