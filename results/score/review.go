package score

import (
	"slices"

	"assay/proto"
)

// review scores context as retrieval does files, without ranks and refusals, and again by the reading set of a task that has one.
func review(suite *proto.Suite) Scorer {
	metrics := []Metric{
		{"f1", Share, Higher}, {"recall", Share, Higher}, {"precision", Share, Higher},
		{"reading_f1", Share, Higher}, {"reading_recall", Share, Higher}, {"reading_precision", Share, Higher},
		{"tokens", Amount, Lower}, {"over_budget_rate", Rate, Lower}, {"files", Amount, Neutral},
		{"file_tokens", Amount, Lower}, {"claimed_tokens", Amount, Lower},
		{"latency_ms", Amount, Lower}, {"index_ms", Amount, Lower}, {"timeout_rate", Rate, Lower},
	}
	control := &Control{
		Files: func(r Rollout) []string { return r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths() }, Why: anyQuestion,
		Value: func(ranks []int, length, truth int) float64 { return 2 * float64(len(ranks)) / float64(length+truth) },
	}
	return Scorer{Metrics: metrics, Headline: names(metrics[:9]), Control: control, Score: func(r Rollout) Scores {
		s := scoreRetrieval(r)
		for name := range s {
			if !slices.ContainsFunc(metrics, func(m Metric) bool { return m.Name == name }) {
				delete(s, name)
			}
		}
		s["over_budget_rate"] = is(s["tokens"] > float64(suite.Settings.GetTokenBudget()))
		if wider := Compare(r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths(), r.Task.Truth.GetReadingSet()).Scores(); len(wider) > 0 {
			s["reading_f1"], s["reading_recall"], s["reading_precision"] = wider["f1"], wider["recall"], wider["precision"]
		}
		return s
	}}
}

func names(metrics []Metric) []string {
	all := make([]string, len(metrics))
	for i, m := range metrics {
		all[i] = m.Name
	}
	return all
}
