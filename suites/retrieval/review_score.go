package retrieval

import (
	"maps"
	"slices"

	"assay/proto"
	"assay/results/score"
)

// reviewScorer scores context as retrieval does files, without ranks and refusals, and again by the reading set of a task that has one.
func reviewScorer(suite *proto.Suite) score.Scorer {
	all := metrics("f1", "recall", "precision", "reading_f1", "reading_recall", "reading_precision", "tokens", "over_budget_rate", "files",
		"file_tokens", "claimed_tokens", "latency_ms", "index_ms", "timeout_rate")
	names := score.Names(all)
	control := &score.Control{
		Files: answer, Why: score.AnyQuestion,
		Value: func(ranks []int, length, truth int) float64 { return 2 * float64(len(ranks)) / float64(length+truth) },
	}
	return score.Scorer{Metrics: all, Headline: names[:9:9], Control: control, Score: func(r score.Rollout) score.Scores {
		s := scoreRetrieval(r)
		maps.DeleteFunc(s, func(name string, _ float64) bool { return !slices.Contains(names, name) })
		s["over_budget_rate"] = score.Is(s["tokens"] > float64(suite.Settings.GetTokenBudget()))
		if wider := score.Compare(answer(r), r.Task.Truth.GetReadingSet()).Scores(); len(wider) > 0 {
			s["reading_f1"], s["reading_recall"], s["reading_precision"] = wider["f1"], wider["recall"], wider["precision"]
		}
		return s
	}}
}
