package report

import (
	"fmt"
	"io"

	"assay/internal/sets"
	"assay/internal/term"
	"assay/results"
	"assay/results/score"
)

// textSection prints one of a suite's own sections.
func textSection(w io.Writer, t Section, full bool) {
	if more := len(t.Rows) - 1 - briefLines; more > 0 && !full {
		t.Rows, t.Remarks = t.Rows[:1+briefLines], append(t.Remarks, fmt.Sprintf("… %d more rows; --full prints them", more))
	}
	fmt.Fprintln(w)
	t.Rows.Print(w, "  ")
	for _, remark := range t.Remarks {
		fmt.Fprintln(w, "  "+term.Line(remark))
	}
}

// setSections lists a job's edges or findings by what became of them.
func setSections(w io.Writer, j *results.Job, full bool) {
	edges := func(title string, edges []sets.Edge) {
		lines := listOf(edges, func(e sets.Edge) string { return e.Type + "  " + e.From + " → " + e.To })
		section(w, title+": "+term.Count(len(edges), "edge"), lines, full)
	}
	if m := j.Edges; m != nil {
		edges("Found", m.Found)
		edges("Missed", m.Missed)
		edges("False", m.False)
		edges("Not judged", m.Unjudged)
	}
	if j.Findings != nil {
		Findings(w, *j.Findings, full)
	}
}

// Findings writes the outcome of each expectation, and the findings that match none.
func Findings(w io.Writer, m score.FindingMatch, full bool) {
	table := term.Table{{"expectation", "kind", "where", "outcome"}}
	for _, e := range m.Expectations {
		table.Add(e.ID, e.Kind, e.Site.Where(), e.Result())
	}
	fmt.Fprintln(w)
	table.Print(w, "  ")
	section(w, "Findings that match no expectation", listOf(m.Unmatched, score.Site.Where), full)
}
