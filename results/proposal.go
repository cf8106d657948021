package results

import (
	"strings"

	"assay/proto"
)

// Proposal is a proposed edit with the compiler's label, beside what the arm said of it.
type Proposal struct {
	Family string `json:"family"`
	// Class is empty for a typo.
	Class string `json:"class,omitempty"`
	// Compiler is the truth. Said is nil until the arm has answered.
	Compiler *Word `json:"compiler"`
	Said     *Word `json:"said,omitempty"`
	// Repaired is the compiler's word on the file after the arm's repair.
	Repaired *Word `json:"repaired,omitempty"`
}

// Word is one verdict on an edit.
type Word struct {
	Verdict string   `json:"verdict"`
	Grade   string   `json:"grade,omitempty"`
	IDs     []string `json:"ids,omitempty"`
	Repair  string   `json:"repair,omitempty"`
}

// String puts the verdict on one line.
func (w *Word) String() string {
	text := w.Verdict
	if len(w.IDs) > 0 {
		text += " (" + strings.Join(w.IDs, ", ") + ")"
	}
	if w.Grade != "" {
		text += ", of grade " + w.Grade
	}
	if w.Repair != "" {
		text += ", repair " + w.Repair
	}
	return text
}

func wordOf(v *proto.Verdict) *Word {
	if v == nil {
		return nil
	}
	w := &Word{Verdict: v.Word, Grade: v.Grade, IDs: v.Ids}
	if v.Repair != nil {
		w.Repair = v.Repair.From + " -> " + v.Repair.To
	}
	return w
}

// addProposal adds the verdicts of a task that the compiler has labelled.
func (j *Job) addProposal(t *proto.Task) {
	truth := t.Truth.GetVerdict()
	if truth == nil {
		return
	}
	check := j.Steps[proto.StepCheck]
	j.Proposal = &Proposal{
		Family: t.Labels[proto.LabelFamily], Class: t.Labels[proto.LabelClass], Compiler: wordOf(truth), Said: wordOf(check.GetVerdict()),
	}
	if check.GetVerdict().GetRepair() != nil {
		j.Proposal.Repaired = wordOf(j.Steps[proto.StepJudge].GetVerdict())
	}
}
