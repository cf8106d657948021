package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
	"assay/results"
	"assay/results/gate"
	"assay/results/score"
)

// This file and sections.go word what the formats have in common. Nothing in them is escaped: each format does that.

// Warning is a reason not to take a scorecard at face value.
type Warning struct{ Label, Text string }

// The labels of the warnings that may concern only some suites.
const (
	JobsSkipped = "Jobs skipped"
	JobsLost    = "Jobs lost"
)

// Warnings returns what a reader must know before any number.
func Warnings(card *results.Scorecard) []Warning {
	var warnings []Warning
	warn := func(label, format string, args ...any) {
		warnings = append(warnings, Warning{label, fmt.Sprintf(format, args...)})
	}
	if card.Rehearsal {
		warn("Rehearsal", results.RehearsalNote)
	}
	pending, broken, lost, skipped := 0, 0, card.LostPreparing, card.SkippedPreparing
	for _, s := range card.Suites {
		for _, a := range s.Arms {
			pending, lost = pending+a.Jobs.Pending, lost+a.Jobs.Lost
			for _, r := range a.Reasons {
				if r.Reason == proto.ReasonRehearsal {
					broken += r.Jobs
				} else if r.Class == proto.Class_CLASS_SKIPPED.Word() && r.Incomplete() {
					skipped += r.Jobs
				}
			}
		}
	}
	if broken > 0 {
		warn("Failed", "The rehearsal found a tool or a build broken in %s.", term.Count(broken, "job"))
	}
	if card.State == ledger.RunActive {
		warn("Unfinished", "The run has %s pending, so the numbers will change.", term.Count(pending, "job"))
	} else if card.State != ledger.RunDone {
		cause := strings.TrimSuffix(card.State+": "+term.Brief(card.Detail, 300), ": ")
		warn("Unfinished", "The numbers cover only the jobs that ended before the run was %s.", strings.TrimSuffix(cause, "."))
	}
	if skipped > 0 && card.State == ledger.RunDone {
		warn(JobsSkipped, "The metrics leave out %s that should have run.", term.Count(skipped, "job"))
	}
	if lost > 0 {
		warn(JobsLost, "The metrics leave out %s that ended without an answer.", term.Count(lost, "job"))
	}
	return warnings
}

// Title names a run, with the labels of its warnings.
func Title(card *results.Scorecard) string {
	title := card.Name + " · run " + card.Run
	for _, w := range Warnings(card) {
		title += " · " + strings.ToUpper(w.Label)
	}
	return title
}

// Notes returns the notes on the whole run that are not among its warnings.
func Notes(card *results.Scorecard) []string {
	return slices.DeleteFunc(slices.Clone(card.Notes), func(note string) bool { return note == results.RehearsalNote })
}

// Fact is one thing that decided a run's results.
type Fact struct{ Name, Value string }

// Facts returns what repeats a run, besides its sweep.
func Facts(card *results.Scorecard) []Fact {
	facts := []Fact{{"run", card.Run}, {"state", card.State}, {"started", card.CreatedAt.Format(time.RFC3339)}}
	add := func(name, value string) {
		if fact := (Fact{name, value}); value != "" && !slices.Contains(facts, fact) {
			facts = append(facts, fact)
		}
	}
	if card.FinishedAt != nil {
		add("finished", card.FinishedAt.Format(time.RFC3339))
	}
	add("assay version", card.Assay)
	add("seed", fmt.Sprint(card.Seed))
	add("corpus hash", card.CorpusHash)
	if card.Account != nil {
		add("spent", dollars(card.Spent)+" of a budget of "+dollars(card.Budget))
	}
	for _, s := range card.Suites {
		if s.Asked != nil {
			add("query of "+s.Name, s.Asked.Summary())
		}
		for _, a := range s.Arms {
			var parts []string
			for _, part := range a.Settings() {
				if part.Value != "" && part.Name != "prompt" {
					parts = append(parts, part.Name+" "+part.Value)
				}
			}
			add("arm "+a.Arm, strings.Join(parts, " · "))
			if a.Prompt != "" {
				add("prompt of "+a.Arm, strconv.Quote(a.Prompt))
			}
		}
	}
	return facts
}

// Scope says how much a suite asked.
func Scope(s results.Suite) string {
	parts := []string{s.Suite + " suite"}
	if s.Tasks > 0 {
		parts = append(parts, term.Count(s.Tasks, "task")+" in "+term.Count(s.Repos, "repo"))
	}
	if headlines := Headlines(s); len(headlines) > 0 {
		m, measured := headlines[0], 0
		for _, a := range s.Arms {
			measured = max(measured, a.Metrics[m.Name].N)
		}
		if measured < s.Tasks {
			parts = append(parts, fmt.Sprintf("%s measured on %d", m.Name, measured))
		}
	}
	return strings.Join(parts, " · ") + conditions(s)
}

// conditions continues a heading with how a suite asked.
func conditions(s results.Suite) (text string) {
	if s.Tree != "" {
		text += " · " + s.Tree + " tree"
	}
	if s.Rollouts > 1 {
		text += " · " + term.Count(s.Rollouts, "rollout")
	}
	if s.ReducedScope {
		text += " · reduced-scope"
	}
	return text
}

// Headlines returns the headline metrics that were measured, the deciding one first.
func Headlines(s results.Suite) []score.Metric { return shown(s, false) }

// Pair names a comparison.
func Pair(d results.Difference) string { return d.Arm + " − " + d.Baseline }

// Unit returns the unit in which [Interval] writes a metric, or "" for a plain count.
func Unit(m score.Metric, difference bool) string {
	switch {
	case m.Kind != score.Amount && difference:
		return "points"
	case m.Kind != score.Amount:
		return "%"
	case m.Unit == "count":
		return ""
	}
	return m.Unit
}

// Direction says which way a metric is better.
func Direction(m score.Metric) string {
	return cmp.Or(map[score.Direction]string{score.Higher: "higher is better", score.Lower: "lower is better"}[m.Better],
		"neither way is better")
}

// GateTitle says what a gate asks, and of which baseline run.
func GateTitle(g gate.Result) string {
	title := g.Criterion
	if g.Name != title {
		title = g.Name + ": " + title
	}
	if g.BaselineRun != "" {
		title += " (run " + g.BaselineRun + ")"
	}
	return title
}
