package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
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

func (p *progress) show(status runStatus, final bool) {
	t := status.Jobs
	if p.began.IsZero() {
		p.began, p.before = time.Now(), t.worked()
	}
	elapsed, line := time.Since(p.began), status.progress()
	if worked := t.worked() - p.before; worked > 0 && t.left() > 0 && !final {
		line += fmt.Sprintf(", ETA %s", (elapsed / time.Duration(worked) * time.Duration(t.left())).Round(time.Second))
	}
	switch {
	case final:
		p.console.setStatus("")
		p.console.sayf("%s in %s", line, elapsed.Round(100*time.Millisecond))
		if status.State == ledger.RunPaused {
			p.console.sayf("paused (%s): %s", status.Reason, term.Brief(status.Detail, 600))
		}
	case isTerminal():
		const width = 24
		filled := width * (t.Planned - t.left()) / max(t.Planned, 1)
		p.console.setStatus(fmt.Sprintf("%s%s %s  %s", strings.Repeat("█", filled), strings.Repeat("░", width-filled), elapsed.Round(time.Second), line))
	case time.Since(p.printed) >= plainEvery && status.progress() != p.last:
		p.console.say(line)
		p.printed, p.last = time.Now(), status.progress()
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
			if status, err := statusOf(ctx, l, run); err == nil {
				over := run.State != ledger.RunActive && status.Jobs.Running == 0
				if p.show(status, over); over {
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
