package webhook

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/results"
	"assay/results/gate"
	"assay/results/report"
	"assay/results/score"
)

// Message is the body of a request. Slack reads its first three fields, and the rest are for programs.
type Message struct {
	Text string `json:"text"`
	// Both stay false, so that users' text is neither formatted nor fetched.
	Markup bool `json:"mrkdwn"`
	Unfurl bool `json:"unfurl_links"`
	// ID is the same each time that one event is sent.
	ID     string `json:"id"`
	Event  string `json:"event"`
	Run    string `json:"run"`
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
}

// compose words an event, or returns nil if there is nothing to say.
func compose(ctx context.Context, l *ledger.Ledger, e ledger.Event, now time.Time) (*Message, error) {
	run, err := l.FindRun(ctx, e.Run)
	if err != nil {
		return nil, err
	}
	status, err := l.Status(ctx, run)
	if err != nil {
		return nil, err
	}
	title := fmt.Sprintf("%s (run %s)", term.Brief(run.Name, 100), run.ID)
	var lines []string
	if e.Kind == ledger.EventWaiting {
		status.Waits = nil // the event has the cause
	}
	progress := report.Progress(status)
	switch e.Kind {
	case ledger.RunDone:
		card, err := results.Summarize(ctx, l, run)
		if err != nil {
			return nil, err
		}
		lines = append([]string{title + " is done: " + progress}, headlines(card)...)
	case ledger.EventGateFailed:
		lines, err = failedGates(ctx, l, run)
		if len(lines) == 0 {
			return nil, err
		}
		lines = append([]string{title + " failed " + term.Count(len(lines), "gate")}, lines...)
	case ledger.EventStalled:
		if run.State != ledger.RunActive {
			return nil, nil
		}
		lines = []string{fmt.Sprintf("%s has made no progress for %s: %s, %s",
			title, now.Sub(e.At).Round(time.Second), progress, term.Count(run.Workers, "worker"))}
	case ledger.EventWaiting:
		lines = []string{fmt.Sprintf("%s has jobs that have waited for over a minute: %s", title, progress), "Cause: " + e.Detail}
	case ledger.EventTickSkipped:
		lines = []string{fmt.Sprintf("Schedule %s skips its ticks while %s is active: %s", e.Detail, title, progress)}
	default:
		lines = []string{fmt.Sprintf("%s is %s: %s", title, e.Kind, progress), fmt.Sprintf("Cause (%s): %s", e.Reason, e.Detail)}
	}
	return &Message{
		Text: slackText(lines), ID: fmt.Sprint(run.ID, "/", e.ID), Event: e.Kind, Run: run.ID, Name: run.Name, Reason: e.Reason,
	}, nil
}

// headlines gives the warnings first, so that no cut can part a figure from them.
func headlines(card *results.Scorecard) (lines []string) {
	for _, w := range report.Warnings(card) {
		lines = append(lines, w.Label+": "+w.Text)
	}
	if len(card.Gates) > 0 {
		lines = append(lines, fmt.Sprint("Gates: ", gate.Overall(card.Gates)))
	}
	for _, s := range card.Suites {
		lines = append(lines, s.Name+": "+report.Scope(s))
		metrics := report.Headlines(s)
		for _, a := range s.Arms {
			lines = append(lines, "• "+a.Arm+": "+figures(a, metrics[:min(len(metrics), 3)]))
		}
		for _, c := range report.Conclusions(s) {
			lines = append(append(lines, c.Text()), c.Warnings...)
		}
	}
	return lines
}

func figures(a results.Arm, metrics []score.Metric) string {
	var parts []string
	for _, m := range metrics {
		if v, ok := a.Metrics[m.Name]; ok {
			parts = append(parts, m.Name+" "+report.Interval(m, v, false))
		}
	}
	return strings.Join(append(parts, fmt.Sprintf("%d of %d scored", a.Jobs.Scored, a.Jobs.Planned)), " · ")
}

// failedGates finds none in a run that has been resumed since: its next end has an event of its own.
func failedGates(ctx context.Context, l *ledger.Ledger, run ledger.Run) (lines []string, err error) {
	if p, err := l.Plan(ctx, run.ID); err != nil || len(p.Gates) == 0 || run.State != ledger.RunDone {
		return nil, err
	}
	card, err := results.Summarize(ctx, l, run)
	if err != nil {
		return nil, err
	}
	for _, g := range card.Gates {
		if g.Verdict == gate.Fail {
			lines = append(lines, "• "+report.GateTitle(g)+". "+g.Sentence)
		}
	}
	return lines, nil
}

var (
	slackEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Other chats that take Slack's form notify on a bare @channel, unless a word joiner follows the sign.
	mention = regexp.MustCompile(`\B@`)
)

// slackText joins lines into a text that contains no mention or disguised link, and that Slack will not cut.
func slackText(lines []string) string {
	const most = 3800
	var text strings.Builder
	for i, line := range lines {
		line = mention.ReplaceAllString(slackEscapes.Replace(term.Brief(line, 600)), "@\u2060")
		if text.Len()+len(line) > most {
			fmt.Fprintf(&text, "… and %s; `assay report` has all", term.Count(len(lines)-i, "more line"))
			break
		}
		text.WriteString(line + "\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}
