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
		changes := term.Table{{"what differs", "A", "B"}}
		for _, change := range c.Changes {
			a, b := fromDifference(change.A, change.B)
			changes.Add(change.What, term.Brief(cmp.Or(a, "–"), changeWidth), term.Brief(cmp.Or(b, "–"), changeWidth))
		}
		fmt.Fprintln(w)
		changes.Print(w, "  ")
	}
	if len(c.SweepA)+len(c.SweepB) > 0 {
		fmt.Fprintln(w)
	}
	for i, lines := range [][]string{c.SweepA, c.SweepB} {
		for _, line := range lines {
			fmt.Fprintf(w, "  only in %c's sweep: %s\n", "AB"[i], term.Brief(line, 200))
		}
	}
	for _, s := range c.Suites {
		for _, arm := range s.Arms {
			fmt.Fprintf(w, "\n%s · %s · %s", term.Line(s.Name), term.Line(arm.Arm), term.Count(s.Shared, "shared task"))
			if s.OnlyA+s.OnlyB > 0 {
				fmt.Fprintf(w, " (%d more in A, %d more in B)", s.OnlyA, s.OnlyB)
			}
			fmt.Fprint(w, "\n\n")
			arm.text(w, s, full)
		}
	}
	fmt.Fprintln(w, "\nMeans over the tasks answered in both runs. B − A is paired, with its 95% interval.")
	fmt.Fprintln(w, report.StarLegend)
	for _, note := range c.Notes {
		fmt.Fprintln(w, term.Line(note))
	}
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

func (a Arm) text(w io.Writer, s Suite, full bool) {
	scorer := s.scorer
	table := term.Table{{"metric", "A", "B", "B − A", "tasks"}}
	deciding := scorer.Metric(s.Metric)
	for _, m := range scorer.Metrics {
		if d := a.Difference[m.Name]; d.N > 0 && a.B[m.Name].N > 0 && (full || slices.Contains(scorer.Headline, m.Name)) {
			table.Add(m.Name, report.Number(m, a.A[m.Name].Value, false), report.Number(m, a.B[m.Name].Value, false),
				report.Interval(m, d, true), d.N)
		}
	}
	table.Print(w, "  ")
	if len(a.Flipped) == 0 {
		fmt.Fprintf(w, "\n  No task's %s changed.\n", deciding.Name)
		return
	}
	better := 0
	flips := term.Table{{"task", "A", "B", "jobs", "title"}}
	for i, f := range a.Flipped {
		if f.Better {
			better++
		}
		if full || i < shownFlips {
			flips.Add(f.Task, report.Number(deciding, f.A, false), report.Number(deciding, f.B, false),
				fmt.Sprint(f.JobsA[0].Job, " → ", f.JobsB[0].Job), term.Brief(f.Title, 50))
		}
	}
	fmt.Fprintf(w, "\n  %s flipped on %s: %d worse, %d better\n",
		term.Count(len(a.Flipped), "task"), deciding.Name, len(a.Flipped)-better, better)
	flips.Print(w, "  ")
	if hidden := len(a.Flipped) + 1 - len(flips); hidden > 0 {
		fmt.Fprintf(w, "  and %d more; --full lists all\n", hidden)
	}
}
