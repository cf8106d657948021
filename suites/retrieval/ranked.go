package retrieval

import (
	"slices"

	"assay/proto"
	"assay/results/score"
)

const ndcgAtLimit = "ndcg_at_limit"

// ranked makes a scorer of ranked files decide by their first ten, so that a longer list gains nothing.
// Where the suite's settings cut the built-in arms shorter than that, it decides with every arm cut as they are.
func ranked(suite *proto.Suite, s score.Scorer) score.Scorer {
	depth, budget := proto.RankDepth, int64(suite.GetSettings().GetTokenBudget())
	if n := int(suite.GetSettings().GetCandidates()); n > 0 {
		depth = min(depth, n)
	}
	cut := func(r score.Rollout) []string {
		found := r.Steps[proto.StepRetrieve].GetRetrieval()
		n := min(depth, len(found.GetPaths()))
		if sizes := found.GetLeadingTokens(); budget > 0 && len(sizes) > 0 {
			n = min(n, proto.Admitted(sizes, budget))
		}
		return found.GetPaths()[:n]
	}
	s.Always = s.Headline[0]
	s.Headline = slices.Insert(s.Headline, 0, score.NDCGAt10)
	s.Control = &score.Control{
		Files: cut, Why: score.AnyQuestion, Value: func(ranks []int, _, truth int) float64 { return score.NDCG(ranks, truth) },
	}
	if depth == proto.RankDepth && budget == 0 {
		return s
	}
	s.Headline, s.Metrics = slices.Insert(s.Headline, 0, ndcgAtLimit), append(metrics(ndcgAtLimit), s.Metrics...)
	uncut := s.Score
	s.Score = func(r score.Rollout) score.Scores {
		scores := uncut(r)
		if value, ok := score.Compare(cut(r), r.Task.Truth.GetFiles()).Scores()[score.NDCGAt10]; ok {
			scores[ndcgAtLimit] = value
		}
		return scores
	}
	return s
}
