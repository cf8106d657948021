package compare

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/gate"
	"assay/results/page"
	"assay/results/report"
	"assay/results/score"
)

// Markdown writes a comparison as a comment for a pull request. In full, its folded part has all metrics and flipped tasks.
func (c *Comparison) Markdown(w io.Writer, full bool) {
	var verdicts []string
	moved := 0
	for _, s := range c.Suites {
		for _, arm := range s.Arms {
			if sentence := arm.verdict(s); sentence != "" {
				verdicts, moved = append(verdicts, sentence), moved+1
			}
		}
	}
	title := "No significant change"
	if moved > 0 {
		title = "A significant change in " + term.Count(moved, "arm")
	}
	if len(c.b.Gates) > 0 {
		title += fmt.Sprint(" · gates: ", gate.Overall(c.b.Gates))
	}
	fmt.Fprintf(w, "### %s: %s\n", report.MarkdownText(c.b.Name), title)
	report.MarkdownWarnings(w, c.warnings())
	for _, g := range c.b.Gates {
		if g.Verdict != gate.Pass {
			verdicts = append(verdicts, fmt.Sprintf("Gate %s · %s. %s", g.Verdict, report.GateTitle(g), g.Sentence))
		}
	}
	report.MarkdownList(w, verdicts)
	for _, s := range c.Suites {
		report.MarkdownSection(w, report.Section{Rows: s.summary()})
	}
	fmt.Fprintf(w, "\n%s\n", report.MarkdownText(c.whatChanged()))
	report.Folded(w, "Details", func() { c.markdownDetails(w, full) })
}

// warnings are those of either run's scorecard.
func (c *Comparison) warnings() (all []report.Warning) {
	for i, card := range []*results.Scorecard{c.a, c.b} {
		for _, w := range report.Warnings(card) {
			if w.Text != results.RehearsalNote {
				all = append(all, report.Warning{Label: fmt.Sprintf("%s in %c", w.Label, "AB"[i]), Text: w.Text})
			} else if i == 0 {
				all = append(all, w)
			}
		}
	}
	return all
}

// verdict says which of the deciding metric and the cost moved significantly, if either did.
func (a Arm) verdict(s Suite) string {
	var moves []string
	for _, m := range page.ChartMetrics(s.scorer, s.Metric) {
		if d := a.Difference[m.Name]; d.Decided() {
			moves = append(moves, fmt.Sprintf("%s %s from %s to %s", m.Name, map[bool]string{true: "rose", false: "fell"}[d.Value > 0],
				report.Number(m, a.A[m.Name].Value, false), report.Number(m, a.B[m.Name].Value, false)))
		}
	}
	if moves == nil {
		return ""
	}
	return fmt.Sprintf("For %s in %s, %s.", a.Arm, s.Name, strings.Join(moves, ", and "))
}

// summary has a row for each arm, with the deciding metric and the cost.
func (s Suite) summary() term.Table {
	table := term.Table{{s.Name, "tasks"}}
	for _, a := range s.Arms {
		table.Add(a.Arm, a.Difference[s.Metric].N)
	}
	for _, p := range s.plots() {
		m, measured := p.Metric, false
		for _, point := range p.Points {
			measured = measured || point.Value.N > 0
		}
		if !measured {
			continue
		}
		table[0] = append(table[0], m.Name, "change")
		if m.Kind != score.Amount {
			table[0][len(table[0])-1] += " (points)"
		}
		for i, a := range s.Arms {
			was, is := a.A[m.Name], a.B[m.Name]
			was.Low, is.Low = nil, nil
			table[i+1] = append(table[i+1], report.Interval(m, was, false)+" → "+report.Interval(m, is, false),
				report.Interval(m, a.Difference[m.Name], true))
		}
	}
	return table
}

func (c *Comparison) whatChanged() string {
	const few = 6
	var names []string
	for _, change := range c.Changes[:min(few, len(c.Changes))] {
		names = append(names, change.What)
	}
	if len(c.Changes) > few {
		names = append(names, fmt.Sprint(len(c.Changes)-few, " more"))
	}
	if lines := max(len(c.SweepA), len(c.SweepB)); lines > 0 {
		names = append(names, term.Count(lines, "line")+" of the sweep")
	}
	return "Changed between the runs: " + cmp.Or(strings.Join(names, "; "), "nothing that Assay records") + "."
}

func (c *Comparison) markdownDetails(w io.Writer, full bool) {
	legend := fmt.Sprintf("A is run %s, and B is run %s. %s %s", c.A, c.B, pairedLegend, report.StarLegend)
	fmt.Fprintf(w, "\n%s\n", report.MarkdownText(legend))
	report.MarkdownList(w, c.Notes)
	if len(c.Changes) > 0 {
		report.MarkdownSection(w, report.Section{Rows: c.changeTable()})
	}
	report.MarkdownList(w, c.sweepLines())
	for _, s := range c.Suites {
		for _, arm := range s.Arms {
			fmt.Fprintf(w, "\n#### %s\n", report.MarkdownText(s.heading(arm)))
			report.MarkdownSection(w, report.Section{Rows: arm.metricTable(s, full), Remarks: []string{arm.flipCount(s)}})
			if len(arm.Flipped) > 0 {
				report.MarkdownSection(w, arm.flipSection(s, full))
			}
		}
	}
}

// Markdown writes a leaderboard's tables.
func (l *Leaderboard) Markdown(w io.Writer, full bool) {
	for _, b := range l.Boards {
		fmt.Fprintf(w, "### %s\n", report.MarkdownText(b.heading()))
		report.MarkdownSection(w, report.Section{Rows: b.entryTable()})
		if full && len(b.Pairs) > 0 {
			report.MarkdownSection(w, report.Section{Rows: b.pairTable(), Remarks: []string{report.StarLegend}})
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, report.MarkdownText(rankLegend+" "+tieLegend))
	report.MarkdownList(w, l.Notes)
}
