package results

import (
	"assay/internal/sets"
	"assay/proto"
	"assay/results/score"
)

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
