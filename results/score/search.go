package score

import (
	"slices"
	"strings"

	"assay/proto"
)

// search scores ranked files at fixed depths. No query is without signal, so nothing is said of those.
func search(suite *proto.Suite) Scorer {
	s := retrieval("mrr_at_10", "precision_at_10", "recall_at_20", "latency_ms")
	s.Metrics = slices.Concat([]Metric{{"mrr_at_10", Share, Higher}, {"precision_at_10", Share, Higher}},
		slices.DeleteFunc(s.Metrics, func(m Metric) bool { return strings.HasPrefix(m.Name, "low_signal") }))
	s.Derive = nil
	s.Score = func(r Rollout) Scores {
		scores := scoreRetrieval(r)
		delete(scores, "low_signal_precision")
		ranks := Compare(r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths(), r.Task.Truth.GetFiles()).ranks
		within, _ := slices.BinarySearch(ranks, 11)
		scores["precision_at_10"], scores["mrr_at_10"] = float64(within)/10, is(within > 0)*scores["mrr"]
		return scores
	}
	return ranked(suite, s)
}
