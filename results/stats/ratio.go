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

// Ratio estimates an amount for each of something, such as the cost of a solved task, from what [Linearize] returned.
// Its interval is taken on the logarithm, and reaches at least as high as an [Amount]'s.
func Ratio(tasks []Task) Estimate {
	return logarithmic(estimate(tasks, nil), func(reach float64) float64 { return max(math.Exp(reach), 1+reach+stretch(reach)) })
}

// RatioOf estimates the ratio of two arms' means over the same tasks. The second must not be 0.
// A few large tasks can make up most of both, so a task or a repository is as large as its share of the amounts.
func RatioOf(over, under []Task) Estimate {
	size := func(t Task) float64 { return math.Abs(t.Value) }
	weights := weigh(under, size)
	for i, weight := range weigh(over, size) {
		weights[i] = (weights[i] + weight) / 2
	}
	return logarithmic(estimate(Linearize(over, under), weights), math.Exp)
}

// logarithmic gives a ratio its interval. up turns the reach on the logarithm into the factor of the upper end.
func logarithmic(e Estimate, up func(reach float64) float64) Estimate {
	if e.SE == 0 || e.Value <= 0 {
		return e
	}
	ratio, relative := e.Value, e.SE/e.Value
	e.Distance = math.Abs(math.Log(ratio)) / relative
	return e.within(func(t float64) (float64, float64) { return ratio / math.Exp(t*relative), ratio * up(t*relative) })
}

// weigh returns each task's size over the mean size, or none if all are 0.
func weigh(tasks []Task, size func(Task) float64) []float64 {
	weights, sum := make([]float64, len(tasks)), 0.0
	for _, t := range tasks {
		sum += size(t)
	}
	if sum == 0 {
		return nil
	}
	for i, t := range tasks {
		weights[i] = size(t) * float64(len(tasks)) / sum
	}
	return weights
}

func counted(t Task) float64 { return float64(t.Rollouts) }

// Pooled estimates a share of summed counts, such as bugs found of bugs planted, from what [Linearize]
// returned. It is a rate over the things counted, and a task that has none is no evidence.
func Pooled(tasks []Task) Estimate {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Rollouts == 0 })
	return rate(tasks, weigh(tasks, counted))
}

// PooledDifference estimates how two arms differ in such a share, from what [Linearize] returned for each.
func PooledDifference(own, other []Task) Estimate {
	tasks := Minus(own, other, 1)
	for i := range tasks {
		tasks[i].Rollouts += other[i].Rollouts
	}
	return shareDifference(tasks, weigh(tasks, counted))
}
