package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/sets"
	"assay/internal/term"
	"assay/results"
	"assay/results/score"
)

// setSection is a suite's edges by type, or the outcomes of its expectations. For other suites it has no rows.
func setSection(s results.Suite) Section {
	if s.Expectations != nil {
		return expectationSection(s)
	}
	t := Section{Title: "Edges by type", Rows: term.Table{{"edge type", "arm", "found", "missed", "false", "recall", "precision", "not judged"}}}
	for _, e := range s.EdgeTypes {
		t.Rows.Add(e.Type, e.Arm, e.Found, e.Missed, e.False, percentOf(e.Found, e.Found+e.Missed), percentOf(e.Found, e.Found+e.False), e.Unjudged)
	}
	t.Remarks = []string{"Sums over the scored jobs. An edge is judged only where the truth lists its type."}
	return t
}

func percentOf(part, whole int) string {
	if whole == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// expectationSection has a row for each expectation and a column for each arm, with the outcomes that its rollouts had.
func expectationSection(s results.Suite) Section {
	t := Section{Title: "Expectations", Rows: term.Table{{"task", "expectation", "kind", "where"}}}
	first := len(t.Rows[0])
	for _, a := range s.Arms {
		t.Rows[0] = append(t.Rows[0], a.Arm)
	}
	var row []string
	for _, e := range s.Expectations {
		if row == nil || row[0] != e.Task || row[1] != e.ID {
			row = append([]string{e.Task, e.ID, e.Kind, site(e.Site)}, slices.Repeat([]string{"–"}, len(s.Arms))...)
			t.Rows = append(t.Rows, row)
		}
		cell := &row[first+slices.Index(t.Rows[0][first:], e.Arm)]
		if *cell == "–" {
			*cell = outcomeOf(e.Expected)
		} else if !slices.Contains(strings.Split(*cell, " / "), outcomeOf(e.Expected)) {
			*cell += " / " + outcomeOf(e.Expected)
		}
	}
	return t
}

func outcomeOf(e score.Expected) string {
	if e.FalseProof {
		return e.Outcome + ", proven"
	}
	return e.Outcome
}

func site(s score.Site) string {
	text := cmp.Or(s.File, "no file")
	if s.Line > 0 {
		text += fmt.Sprint(":", s.Line)
	}
	for _, cwe := range s.CWEs {
		text += fmt.Sprint(" CWE-", cwe)
	}
	return text
}

func textSets(w io.Writer, s results.Suite, full bool) {
	t := setSection(s)
	if len(t.Rows) < 2 {
		return
	}
	if more := len(t.Rows) - 1 - briefLines; more > 0 && !full {
		t.Rows, t.Remarks = t.Rows[:1+briefLines], append(t.Remarks, fmt.Sprintf("… %d more rows; --full prints them", more))
	}
	fmt.Fprintln(w)
	t.Rows.Print(w, "  ")
	for _, remark := range t.Remarks {
		fmt.Fprintln(w, "  "+remark)
	}
}

// setSections lists a job's edges or findings by what became of them.
func setSections(w io.Writer, j *results.Job, full bool) {
	edges := func(title string, edges []sets.Edge) {
		lines := make([]string, len(edges))
		for i, e := range edges {
			lines[i] = e.Type + "  " + e.From + " → " + e.To
		}
		section(w, title+": "+term.Count(len(edges), "edge"), list(lines), full)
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
		table.Add(e.ID, e.Kind, site(e.Site), outcomeOf(e))
	}
	fmt.Fprintln(w)
	table.Print(w, "  ")
	unmatched := make([]string, len(m.Unmatched))
	for i, s := range m.Unmatched {
		unmatched[i] = site(s)
	}
	section(w, "Findings that match no expectation", list(unmatched), full)
}
