package score

import (
	"slices"
	"strings"

	"assay/proto"
	"assay/results/stats"
)

// performance has three metrics for each operation that an arm of the suite has.
func performance(suite *proto.Suite) Scorer {
	var operations []string
	var metrics []Metric
	for _, arm := range suite.Arms {
		for _, op := range arm.Operations {
			if !slices.Contains(operations, op.Name) {
				operations = append(operations, op.Name)
				metrics = append(metrics, Metric{op.Name + "_p50_ms", Amount, Lower}, Metric{op.Name + "_p95_ms", Amount, Lower}, Metric{op.Name + "_peak_mb", Amount, Lower})
			}
		}
	}
	metrics = append(metrics, Metric{"index_ms", Amount, Lower}, Metric{"index_peak_mb", Amount, Lower}, Metric{"timeout_rate", Rate, Lower})
	return Scorer{Metrics: metrics, Headline: names(metrics), Score: scorePerformance, Median: true, Reported: func(name string) bool {
		operation, key, _ := strings.Cut(name, ".")
		return key != "" && (operation == proto.OperationIndex || slices.Contains(operations, operation))
	}}
}

func scorePerformance(r Rollout) Scores {
	outcome := r.Steps[proto.StepMeasure]
	s := Scores{"timeout_rate": is(outcome.GetTimedOut())}
	for _, t := range outcome.GetMeasurement().GetTimings() {
		if t.Name == proto.OperationIndex {
			s["index_ms"] = t.ElapsedMs[0]
		} else {
			s[t.Name+"_p50_ms"], s[t.Name+"_p95_ms"] = stats.Quantile(slices.Clone(t.ElapsedMs), 0.5), stats.Quantile(slices.Clone(t.ElapsedMs), 0.95)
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
