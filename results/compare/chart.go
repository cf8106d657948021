package compare

import (
	"fmt"
	"slices"

	"assay/internal/term"
	"assay/results/page"
)

// Chart draws how each arm's deciding metric and cost changed.
func (c *Comparison) Chart() page.Chart {
	chart := page.Chart{Title: c.b.Name + ": change between two runs",
		Footer: fmt.Sprintf("%s Assay run %s against run %s", page.ChartLegend, c.B, c.A)}
	for _, w := range c.warnings() {
		chart.Marks = append(chart.Marks, w.Label)
	}
	for _, s := range c.Suites {
		models := page.Models(slices.Concat(c.a.SuiteNamed(s.Name).Arms, c.b.SuiteNamed(s.Name).Arms))
		b := page.Block{Heading: s.Name + " · " + term.Count(s.Shared, "shared task") + models, Plots: s.plots()}
		for _, a := range s.Arms {
			b.Notes = append(b.Notes, "over "+term.Count(a.Difference[s.Metric].N, "task"))
		}
		chart.Blocks = append(chart.Blocks, b)
	}
	return chart
}

func (s Suite) plots() (plots []page.Plot) {
	for _, m := range page.ChartMetrics(s.scorer, s.Metric) {
		p := page.Plot{Metric: m, Difference: true}
		for _, a := range s.Arms {
			p.Points = append(p.Points, page.Point{Label: a.Arm, Value: a.Difference[m.Name]})
		}
		plots = append(plots, p)
	}
	return plots
}

// Chart draws each entry's deciding metric, in the order of their ranks.
func (l *Leaderboard) Chart() page.Chart {
	chart := page.Chart{Title: "Leaderboard", Footer: "Means with 95% intervals. Ranks come from paired differences, not from overlap. Assay"}
	if l.Rehearsal {
		chart.Marks = []string{"Rehearsal"}
	}
	for _, board := range l.Boards {
		b := page.Block{Heading: board.heading(), Plots: []page.Plot{{Metric: board.metric}}}
		for _, e := range board.Entries {
			b.Plots[0].Points = append(b.Plots[0].Points, page.Point{Label: e.Name, Value: e.Value})
			b.Notes = append(b.Notes, fmt.Sprintf("rank %d · run %s", e.Rank, e.Run))
		}
		chart.Blocks = append(chart.Blocks, b)
	}
	return chart
}
