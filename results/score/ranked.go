package score

import (
	"math"
	"slices"

	"assay/proto"
)

const (
	ndcgAt10    = "ndcg_at_10"
	ndcgAtLimit = "ndcg_at_limit"
)

// ranked makes a scorer of ranked files decide by their first ten, so that a longer list gains nothing.
// Where the suite's settings cut the built-in arms shorter than that, it decides with every arm cut as they are.
func ranked(suite *proto.Suite, s Scorer) Scorer {
	depth, budget := proto.RankDepth, int64(suite.GetSettings().GetTokenBudget())
	if n := int(suite.GetSettings().GetCandidates()); n > 0 {
		depth = min(depth, n)
	}
	cut := func(r Rollout) []string {
		found := r.Steps[proto.StepRetrieve].GetRetrieval()
		n := min(depth, len(found.GetPaths()))
		if sizes := found.GetLeadingTokens(); budget > 0 && len(sizes) > 0 {
			n = min(n, proto.Admitted(sizes, budget))
		}
		return found.GetPaths()[:n]
	}
	s.Always = s.Headline[0]
	s.Headline = slices.Insert(s.Headline, 0, ndcgAt10)
	s.Control = &Control{Files: cut, Why: anyQuestion, Value: func(ranks []int, _, truth int) float64 { return ndcg(ranks, truth) }}
	if depth == proto.RankDepth && budget == 0 {
		return s
	}
	s.Headline, s.Metrics = slices.Insert(s.Headline, 0, ndcgAtLimit), slices.Insert(s.Metrics, 0, Metric{ndcgAtLimit, Share, Higher})
	uncut := s.Score
	s.Score = func(r Rollout) Scores {
		scores := uncut(r)
		if value, ok := Compare(cut(r), r.Task.Truth.GetFiles()).Scores()[ndcgAt10]; ok {
			scores[ndcgAtLimit] = value
		}
		return scores
	}
	return s
}

// ndcg is nDCG@10 of hits at these ranks, against a truth that is not empty.
func ndcg(ranks []int, truth int) float64 {
	var gain, ideal float64
	for _, rank := range ranks {
		gain += is(rank <= proto.RankDepth) / math.Log2(float64(rank+1))
	}
	for rank := 1; rank <= min(proto.RankDepth, truth); rank++ {
		ideal += 1 / math.Log2(float64(rank+1))
	}
	return gain / ideal
}
