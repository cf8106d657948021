package gate

import (
	"math"
	"slices"
	"strconv"

	"assay/results/score"
)

// Metric is a metric that a gate can be on.
type Metric struct {
	score.Metric
	// Over is the metric that a sample's value is. Under is its denominator, if it is one mean over another.
	Over, Under string
	// perTask says that it needs all of a task's rollouts.
	perTask bool
}

// Metrics returns those of a suite's metrics that have a value for each task, by name.
func Metrics(scorer score.Scorer) map[string]Metric {
	metrics, ones := map[string]Metric{}, score.Scores{}
	for _, m := range scorer.Metrics {
		metrics[m.Name], ones[m.Name] = Metric{Metric: m, Over: m.Name, perTask: slices.Contains(scorer.PerTask, m.Name)}, 1
	}
	for _, ratio := range scorer.Ratios {
		metrics[ratio.Name] = Metric{Metric: metrics[ratio.Name].Metric, Over: ratio.Over, Under: ratio.Under}
	}
	for _, saving := range scorer.Savings {
		delete(metrics, saving.Name)
	}
	if scorer.Derive != nil {
		for name := range scorer.Derive(ones) {
			delete(metrics, name)
		}
	}
	return metrics
}

// unbounded stands in for an amount that could have been of any size.
const unbounded = 1e30

// most is the highest score that a rollout can have.
func (m Metric) most() float64 {
	if m.Kind == score.Amount {
		return unbounded
	}
	return 1
}

// number writes four significant digits, or all of a whole number's.
func number(v float64) string {
	if math.Abs(v) >= 1000 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
