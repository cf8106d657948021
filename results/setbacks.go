package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
)

// Setback counts an arm's scored answers that fell short for a cause which says little of how good a finished answer would be.
type Setback struct {
	Arm string `json:"arm"`
	// Cause is "timeout", "turn-limit", "usd-limit", "output-limit", "context-limit", "refusal", "test-timeout", "abstained",
	// "empty" or "not-in-tree".
	Cause   string `json:"cause"`
	Answers int    `json:"answers"`
	// Of counts all the arm's scored answers to the tasks in question.
	Of int `json:"of"`
}

type setbackKind struct {
	cause, words string
	applies      func(*proto.Outcome, score.Scores) bool
}

// setbackKinds are in the order in which they explain an answer: one that timed out is empty too.
var setbackKinds = [...]setbackKind{
	{"timeout", "timed out", scored("timeout_rate")},
	{"turn-limit", "reached the limit on turns", scored("turn_limit_rate")},
	{"usd-limit", "reached the limit on dollars", scored("usd_limit_rate")},
	{"output-limit", "reached the limit on output", func(o *proto.Outcome, _ score.Scores) bool { return o.GetTruncated() }},
	{"context-limit", "filled the model's context", endedBy(proto.LimitContext)},
	{"refusal", "ended with the model's refusal", endedBy(proto.LimitRefusal)},
	{"test-timeout", "had tests that timed out", scored(score.FailurePrefix + proto.FailureTimeout)},
	{"abstained", "gave no verdict", scored("abstention_rate")},
	{"empty", "came back empty", func(o *proto.Outcome, _ score.Scores) bool { return isEmpty(o) }},
	{"not-in-tree", "named mostly paths that are no files of the tree", func(o *proto.Outcome, _ score.Scores) bool {
		return 2*int(o.GetRetrieval().GetOutsideTree()) > len(o.GetRetrieval().GetPaths())
	}},
}

func scored(rate string) func(*proto.Outcome, score.Scores) bool {
	return func(_ *proto.Outcome, s score.Scores) bool { return s[rate] > 0 }
}

func endedBy(limit string) func(*proto.Outcome, score.Scores) bool {
	return func(o *proto.Outcome, _ score.Scores) bool { return o.GetRollout().GetLimit() == limit }
}

func isEmpty(o *proto.Outcome) bool {
	switch {
	case o.GetRetrieval() != nil:
		return len(o.Retrieval.Paths) == 0 && o.Answer == ""
	case o.GetSet() != nil:
		return len(o.Set.Edges)+len(o.Set.Findings) == 0
	}
	return o.GetEdit() != nil && len(o.Edit.Files) == 0 && o.Reason != proto.FailurePatch
}

const noSetback = -1

// setbackOf returns which of the [setbackKinds] says why a scored rollout fell short, unless it has the full score all the same.
func (t *table) setbackOf(arm int, o *proto.Outcome, scores score.Scores) int {
	deciding := t.scorer.Deciding()
	full := scores[deciding] == 1 && t.scorer.Metric(deciding).Kind != score.Amount
	if deciding == "" || t.suite.Arms[arm].Kind == proto.KindNoop || full {
		return noSetback
	}
	return slices.IndexFunc(setbackKinds[:], func(kind setbackKind) bool { return kind.applies(o, scores) })
}

func (c *Cell) addSetback(kind int) {
	if kind == noSetback {
		return
	}
	if c.setbacks == nil {
		c.setbacks = new([len(setbackKinds)]int32)
	}
	c.setbacks[kind]++
}

// A setback is named if this share of an arm's answers have it, or if their tasks make up that share of its deficit.
const (
	commonShare  = 0.25
	drivingShare = 0.5
)

// setbacks returns those of an arm that are common, or that drive its deficit against another, on the tasks that both answered.
// Compared with itself, an arm has only the common ones.
func setbacks(rows []*Row, metric score.Metric, arm, other int) (found []Setback) {
	var counts [len(setbackKinds)]int
	var none [len(setbackKinds)]int32
	var deficits [len(setbackKinds)]float64
	name, answers, deficit := "", 0, 0.0
	for _, r := range rows {
		c := &r.Cells[arm]
		if c.tally.Scored == 0 || r.Cells[other].tally.Scored == 0 {
			continue
		}
		behind := 0.0
		own, answered := c.Mean(metric.Name)
		if theirs, both := r.Cells[other].Mean(metric.Name); answered && both {
			behind = float64(metric.Better) * (theirs - own)
		}
		name, answers, deficit = c.Arm, answers+c.tally.Scored, deficit+behind
		for i, n := range cmp.Or(c.setbacks, &none) {
			// With some sound rollouts, a task's deficit in a share is only so far the setback's as the others could have lifted it.
			part := float64(n) / float64(c.tally.Scored)
			counts[i] += int(n)
			if metric.Kind == score.Amount {
				deficits[i] += part * behind
			} else {
				deficits[i] += math.Copysign(min(part, math.Abs(behind)), behind)
			}
		}
	}
	for i, n := range counts {
		if n > 0 && (float64(n) >= commonShare*float64(answers) || (deficit > 1e-9 && deficits[i] >= drivingShare*deficit)) {
			found = append(found, Setback{name, setbackKinds[i].cause, n, answers})
		}
	}
	return found
}

// SetbackSentence says why an arm of the suite commonly fell short, or is empty.
func (s *Suite) SetbackSentence(arm int) string {
	return setbackSentence(setbacks(s.Rows, score.Metric{}, arm, arm))
}

func setbackSentence(all []Setback) string {
	var sentences []string
	for _, s := range all {
		for _, kind := range setbackKinds {
			if kind.cause == s.Cause {
				sentences = append(sentences, fmt.Sprintf("%d of %s of %s %s.", s.Answers, term.Count(s.Of, "answer"), s.Arm, kind.words))
			}
		}
	}
	return strings.Join(sentences, " ")
}
