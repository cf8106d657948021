package sets

import (
	"fmt"
	"testing"

	"assay/proto"
	"assay/results/score"
)

func shares(s score.Scores, names ...string) (text string) {
	for _, name := range names {
		if value, ok := s[name]; ok {
			text += fmt.Sprintf("%.4g ", value)
		} else {
			text += "null "
		}
	}
	return text[:len(text)-1]
}

func TestEdgesAreJudgedOnlyForTheTruthsTypes(t *testing.T) {
	edges := func(names string) (all []*proto.Edge) {
		for _, name := range names {
			all = append(all, &proto.Edge{From: "x", To: string(name), Type: map[bool]string{false: "listed", true: "other"}[name == '?']})
		}
		return proto.DistinctEdges(all)
	}
	for _, c := range [][3]string{
		{"abB??", "abcd", "0.5 0.6667 0.5714 4"}, {"", "a", "0 0 0 0"}, {"?", "a", "0 0 0 1"},
		{"", "", "null null null 0"}, {"a", "", "null 0 0 1"},
	} {
		s := scoreEdges(score.Rollout{
			Task:  &proto.Task{Truth: &proto.Truth{Edges: &proto.EdgeTruth{Edges: edges(c[1]), Types: []string{"listed"}}}},
			Steps: map[string]*proto.Outcome{proto.SuiteSemantics: {Set: &proto.SetAnswer{Edges: edges(c[0])}}},
		})
		if got := shares(s, "recall", "precision", "f1", "edges"); got != c[2] {
			t.Errorf("%q against %q: %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
