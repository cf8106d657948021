package score

import (
	"slices"

	"assay/proto"
)

// The counts of one answer against its truth. Expected and judged are what recall and precision divide by.
const (
	truePositives  = "true_positives"
	falsePositives = "false_positives"
	falseNegatives = "false_negatives"
	expected       = "expected"
	judged         = "judged"
)

var setMetrics = []Metric{
	{truePositives, Amount, Higher}, {falsePositives, Amount, Lower}, {falseNegatives, Amount, Lower}, {expected, Amount, Neutral}, {judged, Amount, Neutral},
	{"latency_ms", Amount, Lower}, {"index_ms", Amount, Lower}, {"timeout_rate", Rate, Lower},
}

// timesOfSet begins the scores of a set's outcome.
func timesOfSet(o *proto.Outcome) Scores {
	s := Scores{"timeout_rate": is(o.GetTimedOut())}
	if o.GetLatencyMs() > 0 || !o.GetTimedOut() { // an index that timed out was never asked
		s["latency_ms"] = o.GetLatencyMs()
	}
	if set := o.GetSet(); set != nil && set.IndexMs != nil {
		s["index_ms"] = *set.IndexMs
	}
	return s
}

// addCounts adds the counts, and those of recall and precision that have something to divide by.
func (s Scores) addCounts(found, wrong, missed int) {
	s[truePositives], s[falsePositives], s[falseNegatives] = float64(found), float64(wrong), float64(missed)
	s[expected], s[judged] = float64(found+missed), float64(found+wrong)
	s.addShare("recall", found, found+missed)
	s.addShare("precision", found, found+wrong)
}

func (s Scores) addShare(name string, part, whole int) {
	if whole > 0 {
		s[name] = float64(part) / float64(whole)
	}
}

func semantics(*proto.Suite) Scorer {
	return Scorer{
		Headline: []string{"f1", "recall", "precision", "edges", "latency_ms"}, Score: scoreEdges, Control: flooding("f1", judged),
		Metrics: append([]Metric{
			{"f1", Share, Higher}, {"recall", Share, Higher}, {"precision", Share, Higher},
			{"pooled_recall", Share, Higher}, {"pooled_precision", Share, Higher}, {"edges", Amount, Neutral},
		}, setMetrics...),
		Ratios: []Ratio{{"pooled_recall", truePositives, expected}, {"pooled_precision", truePositives, judged}},
	}
}

// EdgeMatch is an answer's edges against the truth.
type EdgeMatch struct {
	Found, Missed, False []*proto.Edge
	// Unjudged are of types that the truth does not list.
	Unjudged []*proto.Edge
}

// MatchEdges compares edges exactly. Both lists are sorted and without repeats, as messages hold them.
func MatchEdges(answer []*proto.Edge, truth *proto.EdgeTruth) (m EdgeMatch) {
	has := func(edges []*proto.Edge, e *proto.Edge) bool {
		_, ok := slices.BinarySearchFunc(edges, e, proto.CompareEdges)
		return ok
	}
	for _, e := range answer {
		switch {
		case has(truth.GetEdges(), e):
			m.Found = append(m.Found, e)
		case slices.Contains(truth.GetTypes(), e.Type):
			m.False = append(m.False, e)
		default:
			m.Unjudged = append(m.Unjudged, e)
		}
	}
	m.Missed = slices.DeleteFunc(slices.Clone(truth.GetEdges()), func(e *proto.Edge) bool { return has(answer, e) })
	return m
}

func scoreEdges(r Rollout) Scores {
	o := r.Steps[proto.SuiteSemantics]
	s, answer, truth := timesOfSet(o), o.GetSet().GetEdges(), r.Task.Truth.GetEdges()
	if s["edges"] = float64(len(answer)); truth == nil {
		return s
	}
	m := MatchEdges(answer, truth)
	found, wrong, missed := len(m.Found), len(m.False), len(m.Missed)
	s.addCounts(found, wrong, missed)
	s.addShare("f1", 2*found, 2*found+wrong+missed)
	if found+wrong == 0 && missed > 0 {
		s["precision"] = 0 // or an arm would gain by keeping silent on what is hard
	}
	return s
}
