package suites

import (
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
)

// Layout is the main table of a suite's report.
type Layout int

// A report compares the arms' means, or has a row for each verified task, or for each repository's health.
const (
	ByArm Layout = iota
	ByTask
	ByRepo
)

// Summary collects what a suite reports beside its means.
type Summary interface {
	// Add takes a scored rollout.
	Add(arm string, number int, r score.Rollout)
	Details() Details
}

// ArmIndex returns where an arm stands among a suite's arms, or -1.
func ArmIndex(s *proto.Suite, name string) int {
	return slices.IndexFunc(s.Arms, func(a *proto.Arm) bool { return a.Name == name })
}

// ArmNamed returns one of a suite's arms, or nil.
func ArmNamed(s *proto.Suite, name string) *proto.Arm {
	if i := ArmIndex(s, name); i >= 0 {
		return s.Arms[i]
	}
	return nil
}

// Details are what a [Summary] found. The text, Markdown and HTML reports print the notes and the sections.
type Details struct {
	Notes    []string
	Sections []Section
	// These are fields of the scorecard's JSON.
	EdgeTypes    []EdgeType
	Expectations []Expectation
}

// Section is a table with its header row, and the sentences that go under it.
type Section struct {
	Title   string
	Rows    term.Table
	Remarks []string
}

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
