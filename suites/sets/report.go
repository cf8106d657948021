package sets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
	"assay/suites"
)

// edgeSummary counts each arm's edges by type.
type edgeSummary struct {
	suite *proto.Suite
	// types is by edge type and arm.
	types map[[2]string]*suites.EdgeType
	// withoutTruth are the tasks whose edges can only be counted.
	withoutTruth map[string]bool
}

func (t *edgeSummary) Add(arm string, _ int, r score.Rollout) {
	if r.Task.Truth.GetEdges() == nil {
		t.withoutTruth[r.Task.Id] = true
	}
	of := func(e *proto.Edge) *suites.EdgeType {
		key := [2]string{e.Type, arm}
		if t.types[key] == nil {
			t.types[key] = &suites.EdgeType{Type: e.Type, Arm: arm}
		}
		return t.types[key]
	}
	m := score.MatchEdges(r.Steps[proto.SuiteSemantics].GetSet().GetEdges(), r.Task.Truth.GetEdges())
	for _, e := range m.Found {
		of(e).Found++
	}
	for _, e := range m.Missed {
		of(e).Missed++
	}
	for _, e := range m.False {
		of(e).False++
	}
	for _, e := range m.Unjudged {
		of(e).Unjudged++
	}
}

func (t *edgeSummary) Details() (s suites.Details) {
	for _, count := range t.types {
		s.EdgeTypes = append(s.EdgeTypes, *count)
	}
	slices.SortFunc(s.EdgeTypes, func(a, b suites.EdgeType) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), suites.ArmIndex(t.suite, a.Arm)-suites.ArmIndex(t.suite, b.Arm))
	})
	if n := len(t.withoutTruth); n > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("The corpus has no edges for %s, so those are only counted; `assay edges sample` draws some to "+
			"adjudicate.", term.Count(n, "repo")))
	}
	compiles := func(e suites.EdgeType) bool {
		return suites.ArmNamed(t.suite, e.Arm).Format == proto.FormatFuse
	}
	if !t.suite.Settings.GetRestore() && slices.ContainsFunc(s.EdgeTypes, compiles) {
		s.Notes = append(s.Notes, "No packages were restored, so Fuse may miss the edges that involve their types; restore: true fixes that.")
	}
	if s.EdgeTypes == nil {
		return s
	}
	rows := term.Table{{"edge type", "arm", "found", "missed", "false", "recall", "precision", "not judged"}}
	for _, e := range s.EdgeTypes {
		rows.Add(e.Type, e.Arm, e.Found, e.Missed, e.False, percentOf(e.Found, e.Found+e.Missed), percentOf(e.Found, e.Found+e.False), e.Unjudged)
	}
	s.Sections = []suites.Section{{Title: "Edges by type", Rows: rows,
		Remarks: []string{"Sums over the scored jobs. An edge is judged only where the truth lists its type."}}}
	return s
}

func percentOf(part, whole int) string {
	if whole == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
}

// findingSummary lists what each scored job made of each expectation.
type findingSummary struct {
	suite        *proto.Suite
	expectations []suites.Expectation
	rules        *proto.FindingTruth
}

func (t *findingSummary) Add(arm string, number int, r score.Rollout) {
	t.rules = r.Task.Truth.GetFindings()
	for _, e := range score.MatchFindings(r.Steps[proto.SuiteFindings].GetSet().GetFindings(), t.rules).Expectations {
		t.expectations = append(t.expectations, suites.Expectation{Task: r.Task.Id, Arm: arm, Rollout: number, Expected: e})
	}
}

func (t *findingSummary) Details() (s suites.Details) {
	s.Expectations = t.expectations
	slices.SortStableFunc(s.Expectations, func(a, b suites.Expectation) int {
		byArm := suites.ArmIndex(t.suite, a.Arm) - suites.ArmIndex(t.suite, b.Arm)
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.ID, b.ID), byArm, a.Rollout-b.Rollout)
	})
	if t.rules != nil {
		s.Notes = []string{"Recall, precision and false_proof_rate divide the sums over all tasks. " + score.MatchingRules(t.rules)}
	}
	if s.Expectations != nil {
		s.Sections = []suites.Section{expectationSection(s, t.suite.Arms)}
	}
	return s
}

// expectationSection has a row for each expectation and a column for each arm, with the outcomes that its rollouts had.
func expectationSection(s suites.Details, arms []*proto.Arm) suites.Section {
	t := suites.Section{Title: "Expectations", Rows: term.Table{{"task", "expectation", "kind", "where"}}}
	first := len(t.Rows[0])
	for _, a := range arms {
		t.Rows[0] = append(t.Rows[0], a.Name)
	}
	var row []string
	for _, e := range s.Expectations {
		if row == nil || row[0] != e.Task || row[1] != e.ID {
			row = append([]string{e.Task, e.ID, e.Kind, e.Site.Where()}, slices.Repeat([]string{"–"}, len(arms))...)
			t.Rows = append(t.Rows, row)
		}
		cell := &row[first+slices.Index(t.Rows[0][first:], e.Arm)]
		if *cell == "–" {
			*cell = e.Expected.Result()
		} else if !slices.Contains(strings.Split(*cell, " / "), e.Expected.Result()) {
			*cell += " / " + e.Expected.Result()
		}
	}
	return t
}
