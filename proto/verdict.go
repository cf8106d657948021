package proto

import "strings"

// The steps of a verdict against the compiler.
const (
	// Mutate yields a repository's proposals, each labelled by the compiler.
	StepMutate = "mutate"
	StepCheck  = "check"
	// Judge builds what the repair that a check suggested comes to.
	StepJudge = "judge"
)

// The words of a [Verdict].
const (
	VerdictClean   = "clean"
	VerdictBroken  = "broken"
	VerdictAbstain = "abstain"
)

// The labels of a proposal's task.
const (
	// LabelClass says where the compiler finds errors: in the edited file, only in others, or nowhere.
	LabelClass     = "class"
	ClassBreaking  = "breaking"
	ClassCrossFile = "cross-file"
	ClassNeutral   = "neutral"
	// LabelFamily says how the edit was made, and LabelDiagnostic which error a typo causes.
	LabelFamily     = "family"
	FamilyCurated   = "curated"
	LabelDiagnostic = "diagnostic"
)

// WithoutBOM returns a source file's text as a [Splice] counts it.
func WithoutBOM(data []byte) string { return strings.TrimPrefix(string(data), "\uFEFF") }

// Apply returns a text with the splice made.
func (s *Splice) Apply(text string) string { return text[:s.Start] + s.Text + text[s.Start+s.Length:] }
