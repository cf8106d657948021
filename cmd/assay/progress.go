package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/orchestrator/api"
	"assay/results/report"
)

// progress shows how a run goes: a line that changes on a terminal, and a line now and then in a pipe.
type progress struct {
	console *console
	began   time.Time
	// pace counts the jobs that were worked since the first was seen running, and worked is their total when last seen.
	pace    ledger.Pace
	worked  int
	printed time.Time
	last    string
}

const plainEvery = 10 * time.Second

func (p *progress) measure(t ledger.Tally, now time.Time) {
	switch {
	case p.pace.First.IsZero(), p.pace.Jobs == 0 && t.Running == 0 && t.Worked() == p.worked: // waiting says nothing of the pace
		p.pace.First = now
	case t.Worked() > p.worked:
		p.pace.Jobs, p.pace.Last = p.pace.Jobs+t.Worked()-p.worked, now
	}
	p.worked = t.Worked()
}

func (p *progress) show(status ledger.Status, final bool) {
	t := status.Jobs
	if p.began.IsZero() {
		p.began = time.Now()
	}
	p.measure(t, time.Now())
	elapsed, line := time.Since(p.began), report.Progress(status)
	if eta := p.pace.TimeFor(t.Left(), time.Now()).Round(time.Second); eta > 0 && !final && len(status.Waits) == 0 {
		line += fmt.Sprintf(", ETA %s", eta)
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
		filled := width * (t.Planned - t.Left()) / max(t.Planned, 1)
		p.console.setStatus(fmt.Sprintf("%s%s %s  %s",
			strings.Repeat("█", filled), strings.Repeat("░", width-filled), elapsed.Round(time.Second), line))
	case time.Since(p.printed) >= plainEvery && report.Progress(status) != p.last:
		p.console.say(line)
		p.printed, p.last = time.Now(), report.Progress(status)
	}
}

// follow shows a run's progress until it is no longer active and nothing of it runs, or ctx ends.
func (a *app) follow(ctx context.Context, id string, finished <-chan struct{}) error {
	p := progress{console: &a.console}
	defer a.setStatus("")
	for before := time.Duration(0); ; {
		began := time.Now()
		status, err := askWithRetry(ctx, a, api.Status, api.RunRef{Run: id})
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		over := status.State != ledger.RunActive && status.Jobs.Running == 0
		p.show(status, over)
		if over {
			return nil
		}
		// Counting a large run is work, which must stay a small part of the database's. One slow answer was an outage.
		took := time.Since(began)
		select {
		case <-ctx.Done():
			return nil
		case <-finished:
		case <-time.After(min(max(250*time.Millisecond, 20*min(took, before)), 30*time.Second)):
		}
		before = took
	}
}
