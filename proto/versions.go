package proto

// Versions are those of the code that answers jobs, by step or reader. A job's key hashes the ones that decide its answer.
type Versions map[string]int32

// The readers of an arm's answer. Their versions can be raised where a step's cannot, since no model drives the arms that they read.
const (
	// ReaderMCP reads an MCP server's result.
	ReaderMCP = "mcp reader"
	// ReaderEdit reads an edit from a command's workspace or from a prediction.
	ReaderEdit = "edit reader"
)

// OwnVersions are this program's. Raise one whenever its code could answer differently; CONTRIBUTING.md says which must stay.
var OwnVersions = Versions{
	StepRetrieve:   1,
	StepVerify:     2,
	StepEdit:       1,
	StepGrade:      2,
	StepHealth:     2,
	StepIndex:      1,
	StepMeasure:    1,
	StepReduce:     1,
	StepSurface:    1,
	StepMutate:     2,
	StepCheck:      1,
	StepJudge:      1,
	StepAnswer:     1,
	StepAssess:     1,
	StepPropose:    1,
	SuiteSemantics: 1,
	SuiteFindings:  1,
	ReaderMCP:      2,
	ReaderEdit:     2,
}

// Of returns the version of a step for one kind of arm: a number that rises with the step's own and with its reader's.
func (v Versions) Of(step, kind string) int32 {
	switch {
	case kind == KindMCP:
		return v[step] + v[ReaderMCP] - 1
	case step == StepEdit && (kind == KindCommand || kind == KindPredictions):
		return v[step] + v[ReaderEdit] - 1
	}
	return v[step]
}
