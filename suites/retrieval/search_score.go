package retrieval

import (
	"maps"
	"slices"
	"strings"

	"assay/proto"
	"assay/results/score"
)

// searchScorer scores ranked files at fixed depths. No query is without signal, so nothing is said of those.
func searchScorer(suite *proto.Suite) score.Scorer {
	s := filesScorer("mrr_at_10", "precision_at_10", "recall_at_20", "latency_ms")
	s.Metrics = slices.Concat(metrics("mrr_at_10", "precision_at_10"),
		slices.DeleteFunc(s.Metrics, func(m score.Metric) bool { return strings.HasPrefix(m.Name, "low_signal") }))
	s.Derive = nil
	s.Score = func(r score.Rollout) score.Scores {
		scores := scoreRetrieval(r)
		maps.DeleteFunc(scores, func(name string, _ float64) bool { return strings.HasPrefix(name, "low_signal") })
		within := score.Compare(answer(r), r.Task.Truth.GetFiles()).HitsWithin(10)
		scores["precision_at_10"], scores["mrr_at_10"] = float64(within)/10, score.Is(within > 0)*scores["mrr"]
		return scores
	}
	return ranked(suite, s)
}
