package score

import (
	"slices"

	"assay/proto"
)

// The counts of one answer against its truth. The last two are what recall and precision divide by.
const (
	TruePositives  = "true_positives"
	FalsePositives = "false_positives"
	FalseNegatives = "false_negatives"
	ExpectedCount  = "expected"
	JudgedCount    = "judged"
)

// AddCounts adds the counts, and those of recall and precision that have something to divide by.
func (s Scores) AddCounts(found, wrong, missed int) {
	s[TruePositives], s[FalsePositives], s[FalseNegatives] = float64(found), float64(wrong), float64(missed)
	s[ExpectedCount], s[JudgedCount] = float64(found+missed), float64(found+wrong)
	s.AddShare("recall", found, found+missed)
	s.AddShare("precision", found, found+wrong)
}

// AddShare adds a share that has something to divide by.
func (s Scores) AddShare(name string, part, whole int) {
	if whole > 0 {
		s[name] = float64(part) / float64(whole)
	}
}

// EdgeMatch is an answer's edges against the truth.
type EdgeMatch struct {
	Found, Missed, False []*proto.Edge
	// Unjudged are of types that the truth does not list.
	Unjudged []*proto.Edge
}

// MatchEdges compares edges exactly. Both lists are sorted and without repeats, as they are in messages.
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
