package score

import (
	"maps"

	"assay/proto"
)

// The figures of an imported rollout that its authors count by. They are no metrics.
const (
	AuthorsJudged    = "authors_judged"
	AuthorsFalseDone = "authors_false_done"
)

// imported takes the figures that another harness recorded, since it kept too little to compute them from.
// Of those for a list of files, only f1 does not reward its length.
func imported(suite *proto.Suite) Scorer {
	s := retrieval("f1", "recall", "precision", "tokens", "file_tokens", "latency_ms")
	s.Always = "recall"
	if suite.Suite == "loop" {
		s = loop(int(suite.Rollouts))
	}
	s.Score = func(r Rollout) Scores {
		scores := Scores{}
		for _, outcome := range r.Steps {
			maps.Copy(scores, outcome.GetRecorded())
		}
		return scores
	}
	return s
}
