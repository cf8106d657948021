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

// namedIdle is how many of the tools that an arm never called a brief report names.
const namedIdle = 4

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
		if idle := slices.IndexFunc(rows, func(u results.ToolUse) bool { return u.Calls == 0 }); !full && idle >= 0 { // they come last
			if idle > 0 { // or else a warning says so
				calls.Remarks = append(calls.Remarks, neverCalled(a.Arm, rows[idle:]))
			}
			rows = rows[:idle]
		}
		if len(rows) > 1 {
			rows = append([]results.ToolUse{a.Use.Total}, rows...)
		}
		for i, u := range rows {
			addCalls(&calls.Rows, a, u)
			if u.Used > 0 && u.NotCausal.Without.Rollouts > 0 && (full || i == 0) {
				addSide(&split.Rows, a.Arm, "with "+u.String(), m, u.NotCausal.With)
				addSide(&split.Rows, a.Arm, "without "+u.String(), m, u.NotCausal.Without)
			}
		}
	}
	calls.Remarks = append(calls.Remarks,
		"The first four numbers count rollouts. Used: a call got a real answer. Named: an answer named a file of the real change.")
	if full {
		calls.Remarks = append(calls.Remarks, "Chars and ms are an answer's mean size and time.")
	}
	if otherKinds && slices.Contains(s.Scorer.Headline, score.ToolUseRate) {
		calls.Remarks = append(calls.Remarks, score.ToolUseRate+" counts only the calls to MCP servers.")
	}
	return slices.DeleteFunc([]Section{calls, split}, func(t Section) bool { return len(t.Rows) < 2 })
}

func neverCalled(arm string, idle []results.ToolUse) string {
	if len(idle) > namedIdle {
		return fmt.Sprintf("%s never called %d of its tools; --full lists them.", arm, len(idle))
	}
	var names []string
	for _, u := range idle {
		names = append(names, u.String())
	}
	return fmt.Sprintf("%s never called %s.", arm, strings.Join(names, ", "))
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

// Conclusions returns a suite's conclusions, each with only the warnings that no earlier one has, since several may share a baseline.
func Conclusions(s results.Suite) (all []*results.Conclusion) {
	var said []string
	for _, d := range s.Differences {
		if d.Conclusion != nil {
			c := *d.Conclusion
			c.Warnings = slices.DeleteFunc(slices.Clone(c.Warnings), func(w string) bool { return slices.Contains(said, w) })
			all, said = append(all, &c), append(said, c.Warnings...)
		}
	}
	return all
}

// Verdict returns a conclusion's text with its warnings.
func Verdict(c *results.Conclusion) string {
	return strings.Join(append([]string{c.Text()}, c.Warnings...), " ")
}
