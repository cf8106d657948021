package stats

import (
	"math"
	"slices"
)

// Linearize stands in for a ratio of two means over the same tasks: the values that it returns have
// that ratio as their mean and, to first order, its standard error. It returns none if the ratio is undefined.
func Linearize(over, under []Task) []Task {
	var top, bottom float64
	for i := range over {
		top, bottom = top+over[i].Value, bottom+under[i].Value
	}
	if bottom == 0 {
		return nil
	}
	ratio, mean := top/bottom, bottom/float64(len(under))
	tasks := make([]Task, len(over))
	for i, t := range over {
		tasks[i] = Task{Repo: t.Repo, Value: ratio + (t.Value-ratio*under[i].Value)/mean, Rollouts: int(math.Ceil(under[i].Value))}
	}
	return tasks
}

// Ratio estimates a ratio of amounts from what [Linearize] returned. A ratio is skewed, so its
// interval is taken on the logarithm.
func Ratio(tasks []Task) Estimate {
	e := estimate(tasks)
	if e.SE == 0 || e.Value <= 0 {
		return e
	}
	ratio, relative := e.Value, e.SE/e.Value
	e.Distance = math.Abs(math.Log(ratio)) / relative
	return e.within(func(t float64) (float64, float64) { return ratio / math.Exp(t*relative), ratio * math.Exp(t*relative) })
}

// RatioOf estimates the ratio of two amounts' means over the same tasks. The second must not be 0.
func RatioOf(over, under []Task) Estimate { return Ratio(Linearize(over, under)) }

// Pooled estimates a share of summed counts, such as bugs found of bugs planted, from what [Linearize]
// returned. It is a rate over the things counted, and a task that has none is no evidence.
func Pooled(tasks []Task) Estimate {
	return Rate(slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Rollouts == 0 }))
}
