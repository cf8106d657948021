package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"assay/internal/term"
	"assay/results/report"
)

// shownFlips is how many of an arm's flipped tasks are printed, unless all are asked for.
const shownFlips = 10

// Text writes a comparison for a terminal: its headline metrics or, in full, all metrics and flipped tasks.
func (c *Comparison) Text(w io.Writer, full bool) {
	fmt.Fprintf(w, "A is run %s · B is run %s\n", c.A, c.B)
	if len(c.Changes) > 0 {
		fmt.Fprintln(w)
		c.changeTable().Print(w, "  ")
	}
	for i, line := range c.sweepLines() {
		if i == 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, "  "+line)
	}
	for _, s := range c.Suites {
		for _, arm := range s.Arms {
			fmt.Fprintf(w, "\n%s\n\n", term.Line(s.heading(arm)))
			arm.metricTable(s, full).Print(w, "  ")
			fmt.Fprintf(w, "\n  %s\n", arm.flipCount(s))
			if len(arm.Flipped) > 0 {
				flips := arm.flipSection(s, full)
				flips.Rows.Print(w, "  ")
				for _, remark := range flips.Remarks {
					fmt.Fprintln(w, "  "+remark)
				}
			}
		}
	}
	fmt.Fprintf(w, "\n%s\n%s\n", pairedLegend, report.StarLegend)
	for _, note := range c.Notes {
		fmt.Fprintln(w, term.Line(note))
	}
}

const pairedLegend = "Means over the tasks answered in both runs. B − A is paired, with its 95% interval."

func (c *Comparison) changeTable() term.Table {
	table := term.Table{{"what differs", "A", "B"}}
	for _, change := range c.Changes {
		a, b := fromDifference(change.A, change.B)
		table.Add(change.What, term.Brief(cmp.Or(a, "–"), changeWidth), term.Brief(cmp.Or(b, "–"), changeWidth))
	}
	return table
}

func (c *Comparison) sweepLines() (all []string) {
	for i, lines := range [][]string{c.SweepA, c.SweepB} {
		for _, line := range lines {
			all = append(all, fmt.Sprintf("only in %c's sweep: %s", "AB"[i], term.Brief(line, 200)))
		}
	}
	return all
}

func (s Suite) heading(arm Arm) string {
	text := s.Name + " · " + arm.Arm + " · " + term.Count(s.Shared, "shared task")
	if s.OnlyA+s.OnlyB > 0 {
		text += fmt.Sprintf(" (%d more in A, %d more in B)", s.OnlyA, s.OnlyB)
	}
	return text
}

// changeWidth is how much of a changed value is shown.
const changeWidth = 32

// fromDifference leaves out the start that two long texts share, so that what differs is shown.
func fromDifference(a, b string) (string, string) {
	x, y := []rune(a), []rune(b)
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	if same < changeWidth-4 {
		return a, b
	}
	return "…" + string(x[same-8:]), "…" + string(y[same-8:])
}

func (a Arm) metricTable(s Suite, full bool) term.Table {
	table := term.Table{{"metric", "A", "B", "B − A", "tasks"}}
	for _, m := range s.scorer.Metrics {
		if d := a.Difference[m.Name]; d.N > 0 && a.B[m.Name].N > 0 && (full || slices.Contains(s.scorer.Shown(), m.Name)) {
			table.Add(m.Name, report.Number(m, a.A[m.Name].Value, false), report.Number(m, a.B[m.Name].Value, false),
				report.Interval(m, d, true), d.N)
		}
	}
	return table
}

func (a Arm) flipCount(s Suite) string {
	if len(a.Flipped) == 0 {
		return fmt.Sprintf("No task's %s changed.", s.Metric)
	}
	better := 0
	for _, f := range a.Flipped {
		if f.Better {
			better++
		}
	}
	return fmt.Sprintf("%s flipped on %s: %d worse, %d better", term.Count(len(a.Flipped), "task"), s.Metric, len(a.Flipped)-better, better)
}

func (a Arm) flipSection(s Suite, full bool) report.Section {
	deciding := s.scorer.Metric(s.Metric)
	t := report.Section{Rows: term.Table{{"task", "A", "B", "jobs", "title"}}}
	for i, f := range a.Flipped {
		if !full && i == shownFlips {
			t.Remarks = []string{fmt.Sprintf("and %d more; --full lists all", len(a.Flipped)-i)}
			break
		}
		t.Rows.Add(f.Task, report.Number(deciding, f.A, false), report.Number(deciding, f.B, false),
			fmt.Sprint(f.JobsA[0].Job, " → ", f.JobsB[0].Job), term.Brief(f.Title, 50))
	}
	return t
}
