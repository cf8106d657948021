package stats

import (
	"math"
	"sort"
)

// BinomialTasks is how many tasks would likely decide between two pass rates, as one of some comparisons, if the only noise were
// that of rollouts which each pass at their arm's rate. It is 0 if no run could be large enough.
func BinomialTasks(base, other float64, rollouts, comparisons int) int {
	n := sort.Search(maxTasks, func(n int) bool { return binomialDecides(base, other, n, rollouts, comparisons) })
	return n % maxTasks
}

// BinomialDetectable is the smallest gain on a pass rate that so many tasks would likely decide, with the noise of [BinomialTasks].
// It reports false if not even passing every rollout would.
func BinomialDetectable(base float64, tasks, rollouts, comparisons int) (float64, bool) {
	const steps = 10_000
	gain := func(step int) float64 { return (1 - base) * float64(step+1) / steps }
	step := sort.Search(steps, func(step int) bool { return binomialDecides(base, base+gain(step), tasks, rollouts, comparisons) })
	return gain(step), step < steps
}

func binomialDecides(base, other float64, tasks, rollouts, comparisons int) bool {
	if base == other || !CanDecide(tasks, comparisons) {
		return false
	}
	variance := max(0, base*(1-base)+other*(1-other)) / float64(tasks*rollouts)
	return math.Abs(other-base) >= reach(tasks-1, comparisons)*math.Sqrt(variance)
}
