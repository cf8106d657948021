package measure

import (
	"slices"
	"strings"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// performanceScorer has three metrics for each operation that an arm of the suite has.
func performanceScorer(suite *proto.Suite) score.Scorer {
	var operations []string
	var all score.Metrics
	for _, arm := range suite.Arms {
		for _, op := range arm.Operations {
			if !slices.Contains(operations, op.Name) {
				operations = append(operations, op.Name)
				all = append(all, metrics("*_p50_ms", "*_p95_ms", "*_peak_mb").For(op.Name)...)
			}
		}
	}
	all = append(all, metrics("index_ms", "index_peak_mb", "timeout_rate")...)
	return score.Scorer{Metrics: all, Headline: score.Names(all), Score: scorePerformance, Median: true,
		Reported: func(name string) bool {
			operation, key, _ := strings.Cut(name, ".")
			return key != "" && (operation == proto.OperationIndex || slices.Contains(operations, operation))
		}}
}

func scorePerformance(r score.Rollout) score.Scores {
	outcome := r.Steps[proto.StepMeasure]
	s := score.Scores{"timeout_rate": score.Is(outcome.GetTimedOut())}
	for _, t := range outcome.GetMeasurement().GetTimings() {
		if t.Name == proto.OperationIndex {
			s["index_ms"] = t.ElapsedMs[0]
		} else {
			elapsed := slices.Clone(t.ElapsedMs)
			s[t.Name+"_p50_ms"], s[t.Name+"_p95_ms"] = stats.Quantile(elapsed, 0.5), stats.Quantile(elapsed, 0.95)
		}
		if t.PeakBytes > 0 {
			s[t.Name+"_peak_mb"] = float64(t.PeakBytes) / (1 << 20)
		}
		for key, value := range t.Numbers {
			s[t.Name+"."+key] = value
		}
	}
	return s
}
