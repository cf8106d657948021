package retrieval

import (
	"slices"

	"assay/proto"
	"assay/results/score"
)

// reviewScorer scores context as retrieval does files, without ranks and refusals, and again by the reading set of a task that has one.
func reviewScorer(suite *proto.Suite) score.Scorer {
	metrics := []score.Metric{
		metric("f1"), metric("recall"), metric("precision"),
		metric("reading_f1"), metric("reading_recall"), metric("reading_precision"),
		metric("tokens"), metric("over_budget_rate"), metric("files"),
		metric("file_tokens"), metric("claimed_tokens"),
		metric("latency_ms"), metric("index_ms"), metric("timeout_rate"),
	}
	control := &score.Control{
		Files: func(r score.Rollout) []string { return r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths() }, Why: score.AnyQuestion,
		Value: func(ranks []int, length, truth int) float64 { return 2 * float64(len(ranks)) / float64(length+truth) },
	}
	return score.Scorer{Metrics: metrics, Headline: score.Names(metrics[:9]), Control: control, Score: func(r score.Rollout) score.Scores {
		s := scoreRetrieval(r)
		for name := range s {
			if !slices.ContainsFunc(metrics, func(m score.Metric) bool { return m.Name == name }) {
				delete(s, name)
			}
		}
		s["over_budget_rate"] = score.Is(s["tokens"] > float64(suite.Settings.GetTokenBudget()))
		if wider := score.Compare(r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths(), r.Task.Truth.GetReadingSet()).Scores(); len(wider) > 0 {
			s["reading_f1"], s["reading_recall"], s["reading_precision"] = wider["f1"], wider["recall"], wider["precision"]
		}
		return s
	}}
}
