package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"assay/internal/sets"
	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
)

// EdgeType counts one arm's edges of one type, over all its scored jobs.
type EdgeType struct {
	Type   string `json:"type"`
	Arm    string `json:"arm"`
	Found  int    `json:"found"`
	Missed int    `json:"missed"`
	False  int    `json:"false"`
	// Unjudged come from tasks whose truth does not list the type.
	Unjudged int `json:"unjudged"`
}

// Expectation is what one scored job made of one expectation.
type Expectation struct {
	Task    string `json:"task"`
	Arm     string `json:"arm"`
	Rollout int    `json:"rollout"`
	score.Expected
}

// setTally is what a suite that compares sets lists beside its means.
type setTally struct {
	// types is by edge type and arm.
	types        map[[2]string]*EdgeType
	expectations []Expectation
	// withoutTruth are the tasks whose edges can only be counted.
	withoutTruth map[string]bool
	rules        *proto.FindingTruth
}

func (t *setTally) add(r *Rollout) {
	if o := r.Steps[proto.SuiteFindings]; o != nil {
		t.rules = r.Task.Truth.GetFindings()
		for _, e := range score.MatchFindings(o.GetSet().GetFindings(), t.rules).Expectations {
			t.expectations = append(t.expectations, Expectation{r.Task.Id, r.Arm, r.Number, e})
		}
	} else if o := r.Steps[proto.SuiteSemantics]; o != nil {
		t.addEdges(r, o.GetSet().GetEdges())
	}
}

func (t *setTally) addEdges(r *Rollout, answer []*proto.Edge) {
	if t.types == nil {
		t.types, t.withoutTruth = map[[2]string]*EdgeType{}, map[string]bool{}
	}
	if r.Task.Truth.GetEdges() == nil {
		t.withoutTruth[r.Task.Id] = true
	}
	of := func(e *proto.Edge) *EdgeType {
		key := [2]string{e.Type, r.Arm}
		if t.types[key] == nil {
			t.types[key] = &EdgeType{Type: e.Type, Arm: r.Arm}
		}
		return t.types[key]
	}
	m := score.MatchEdges(answer, r.Task.Truth.GetEdges())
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

func (t *table) describeSets(s *Suite) {
	for count := range maps.Values(t.sets.types) {
		s.EdgeTypes = append(s.EdgeTypes, *count)
	}
	slices.SortFunc(s.EdgeTypes, func(a, b EdgeType) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), t.armNamed(a.Arm)-t.armNamed(b.Arm))
	})
	s.Expectations = t.sets.expectations
	slices.SortStableFunc(s.Expectations, func(a, b Expectation) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.ID, b.ID), t.armNamed(a.Arm)-t.armNamed(b.Arm), a.Rollout-b.Rollout)
	})
	if n := len(t.sets.withoutTruth); n > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("The corpus has no edges for %s, so those are only counted; `assay edges sample` draws some to adjudicate.", term.Count(n, "repo")))
	}
	compiles := func(e EdgeType) bool { return t.suite.Arms[t.armNamed(e.Arm)].Format == proto.FormatFuse }
	if !t.suite.Settings.GetRestore() && slices.ContainsFunc(s.EdgeTypes, compiles) {
		s.Notes = append(s.Notes, "No packages were restored, so Fuse may miss the edges that involve their types; restore: true mends that.")
	}
	if t.sets.rules != nil {
		s.Notes = append(s.Notes, "Recall, precision and false_proof_rate divide the sums over all tasks. "+MatchingRules(t.sets.rules))
	}
}

// MatchingRules says how findings were matched.
func MatchingRules(rules *proto.FindingTruth) string {
	cwe, others := "with the CWE, where both name one", "is not counted"
	if rules.IgnoreCwe {
		cwe = "whatever its CWE"
	}
	if rules.Strict {
		others = "is a false positive"
	}
	return fmt.Sprintf("A finding matches within %s, %s; one that matches nothing %s.", term.Count(int(rules.LineTolerance), "line"), cwe, others)
}

// EdgeMatch lists a job's edges by what became of them.
type EdgeMatch struct {
	Found    []sets.Edge `json:"found"`
	Missed   []sets.Edge `json:"missed"`
	False    []sets.Edge `json:"false"`
	Unjudged []sets.Edge `json:"unjudged"`
}

// addSet sets the answer of a job that was asked for a set against its truth.
func (j *Job) addSet(answer *proto.SetAnswer, truth *proto.Truth) {
	plain := func(edges []*proto.Edge) []sets.Edge {
		list := make([]sets.Edge, len(edges))
		for i, e := range edges {
			list[i] = sets.Edge{From: e.From, To: e.To, Type: e.Type}
		}
		return list
	}
	if answer != nil && j.Step == proto.SuiteFindings {
		j.Findings = new(score.MatchFindings(answer.Findings, truth.GetFindings()))
	} else if answer != nil {
		m := score.MatchEdges(answer.Edges, truth.GetEdges())
		j.Edges = &EdgeMatch{plain(m.Found), plain(m.Missed), plain(m.False), plain(m.Unjudged)}
	}
}
