package report

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/score"
	"assay/results/use"
)

// idleRows is how many tools that an arm never called keep their rows in a brief report.
const idleRows = 3

// Use returns what the agents made of their treatments, and how they did with and without them. In full, that is for each tool too.
func Use(s results.Suite, full bool) []Section {
	m := s.Scorer.Metric(s.Scorer.Deciding())
	calls := Section{Title: "Use", Rows: term.Table{
		{"arm", "tool", "offered", "called", "used", "named", "calls", "errors", "busy", "unanswered", "chars", "ms"}}}
	split := Section{Title: "With and without use (not causal)",
		Rows:    term.Table{{"arm", "not causal", "rollouts", m.Name, score.CostUSD}},
		Remarks: []string{"Not causal: the agent chose when to use a tool, perhaps on the easier or the harder tasks. Only Δ shows an effect."}}
	otherKinds := false
	for _, a := range s.Arms {
		if a.Use == nil {
			continue
		}
		rows := a.Use.Tools
		otherKinds = otherKinds || slices.ContainsFunc(rows, func(u results.ToolUse) bool { return u.Kind != use.MCP })
		if len(rows) > 1 {
			rows = append([]results.ToolUse{a.Use.Total}, rows...)
		}
		idle := 1 + slices.IndexFunc(a.Use.Tools, func(u results.ToolUse) bool { return u.Calls == 0 }) // they come last
		if !full && idle > 0 && len(rows)-idle > idleRows {
			calls.Remarks = append(calls.Remarks, fmt.Sprintf("%s never called %d of its tools; --full lists them.", a.Arm, len(rows)-idle))
			rows = rows[:idle]
		}
		for i, u := range rows {
			addCalls(&calls.Rows, a, u)
			if u.Used > 0 && (full || i == 0) {
				addSide(&split.Rows, a.Arm, "with "+u.String(), m, u.NotCausal.With)
				addSide(&split.Rows, a.Arm, "without "+u.String(), m, u.NotCausal.Without)
			}
		}
	}
	calls.Remarks = append(calls.Remarks,
		"The first four numbers count rollouts. Used: a call got a real answer. Named: an answer named a file of the real change.",
		"Chars and ms are an answer's mean size and time.")
	if otherKinds && slices.Contains(s.Scorer.Headline, score.ToolUseRate) {
		calls.Remarks = append(calls.Remarks, score.ToolUseRate+" counts only the calls to MCP servers.")
	}
	return slices.DeleteFunc([]Section{calls, split}, func(t Section) bool { return len(t.Rows) < 2 })
}

func addCalls(table *term.Table, a results.Arm, u results.ToolUse) {
	share := func(n int) string { return fmt.Sprintf("%d (%.0f%%)", n, 100*float64(n)/float64(a.Use.Rollouts)) }
	mean := func(value *float64) string {
		if value == nil {
			return "–"
		} else if *value > 0 && *value < 1 {
			return "<1"
		}
		return fmt.Sprintf("%.0f", *value)
	}
	named := "–"
	if u.Named != nil {
		named = fmt.Sprint(*u.Named)
	}
	table.Add(a.Arm, u.String(), fmt.Sprintf("%d of %d", u.Offered, a.Use.Rollouts), share(u.Called), share(u.Used), named,
		u.Calls, u.Errors, u.Busy, u.Unanswered, mean(u.MeanChars), mean(u.MeanMS))
}

func addSide(table *term.Table, arm, label string, m score.Metric, side results.UseSide) {
	text := func(m score.Metric, v *results.Value) string {
		if v == nil {
			return "–"
		}
		return Interval(m, *v, false)
	}
	table.Add(arm, label, side.Rollouts, text(m, side.Score), text(score.Metric{Kind: score.Amount}, side.Cost))
}

// Verdict returns a conclusion's text with its warnings.
func Verdict(c *results.Conclusion) string {
	return strings.Join(append([]string{c.Text()}, c.Warnings...), " ")
}
