// Package stats turns per-task values into estimates with 95% intervals.
//
// Rollouts are averaged within a task before they come here. Tasks of one repository are not
// independent, so the standard error is clustered by repository, with a small-sample correction,
// and Student's t has one degree of freedom fewer than there are repositories, or fewer still if they are very unequal.
package stats

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// MinRepos is how many repositories clustering needs. With fewer, each task is its own unit.
const MinRepos = 5

// Task is one task's value.
type Task struct {
	Repo  string
	Value float64
	// Rollouts is how many values were averaged into Value.
	Rollouts int
}

// Estimate is a mean over tasks.
type Estimate struct {
	Value float64
	// Low and High are NaN where no interval can be computed.
	Low, High float64
	// N is the number of tasks.
	N int
	// SE is the standard error and DF its degrees of freedom; SE is 0 for a sample without spread.
	SE float64
	DF int
	// Distance is how far a difference lies from none, in units of Student's t.
	Distance float64
	// ByTask says that there were too few repositories to cluster by.
	ByTask bool

	differing differing
	// effective takes the place of DF where a few repositories or tasks outweigh the others.
	effective float64
	// bounds gives the interval at a quantile of Student's t. It is a pointer so that estimates can be compared.
	bounds *func(t float64) (low, high float64)
}

// At returns the estimate with its interval at the confidence 1 − alpha. One that has no interval stays as it is.
func (e Estimate) At(alpha float64) Estimate {
	if e.bounds != nil {
		e.Low, e.High = (*e.bounds)(quantile(e.freedom(), alpha))
	}
	return e
}

// within gives the estimate its interval, at 95%.
func (e Estimate) within(bounds func(t float64) (low, high float64)) Estimate {
	e.bounds = &bounds
	return e.At(Alpha)
}

// clipped keeps the interval to the possible range.
func (e Estimate) clipped(least, most float64) Estimate {
	bounds := e.bounds
	if bounds == nil {
		return e
	}
	return e.within(func(t float64) (float64, float64) {
		low, high := (*bounds)(t)
		return max(low, least), min(high, most)
	})
}

// wilson gives the estimate Wilson's interval for a sample of that size.
func (e Estimate) wilson(size float64) Estimate {
	if e.DF == 0 {
		return e
	}
	p := e.Value
	return e.within(func(t float64) (float64, float64) { return Wilson(p, size, t) })
}

// noise is the relative size below which a standard error is only rounding.
const noise = 1e-12

// unequal is the part of their degrees of freedom below which repositories are too unequal to be counted as if they were equal.
const unequal = 0.8

// cluster is a repository, or a task that stands alone. The sizes of all add up to the number of tasks.
type cluster struct{ residual, size float64 }

// estimate computes all but the interval. There must be a task.
// Weights, if there are any, say how hard each task pulls on the result, and their mean is 1.
func estimate(tasks []Task, weights []float64) Estimate {
	n := float64(len(tasks))
	e := Estimate{N: len(tasks), Low: math.NaN(), High: math.NaN()}
	index := map[string]int{}
	for _, t := range tasks {
		e.Value += t.Value
		if _, seen := index[t.Repo]; !seen {
			index[t.Repo] = len(index)
		}
	}
	e.Value /= n
	e.ByTask, e.DF = len(index) < MinRepos, len(index)-1
	if e.ByTask {
		e.DF = e.N - 1
	}

	clusters := make([]cluster, e.DF+1)
	var squares float64
	for i, t := range tasks {
		c, weight := &clusters[i%len(clusters)], 1.0
		if !e.ByTask {
			c = &clusters[index[t.Repo]]
		}
		if weights != nil {
			weight = weights[i]
		}
		c.residual, c.size = c.residual+(t.Value-e.Value), c.size+weight
		squares += (t.Value - e.Value) * (t.Value - e.Value)
	}
	whole := slices.ContainsFunc(clusters, func(c cluster) bool { return c.size > n*(1-noise) })
	if !whole && (!e.ByTask || weights != nil) {
		for _, c := range clusters {
			e.SE += c.residual * c.residual / (1 - c.size/n)
		}
		e.SE = math.Sqrt(e.SE) / n
		if df := effective(clusters, n); df < unequal*float64(e.DF) || weights != nil {
			e.effective = df
		}
	}
	floor := noise * max(1, math.Abs(e.Value))
	// Repositories can agree exactly although their tasks differ, and that is no certainty.
	if e.SE < floor && e.N > 1 {
		e.SE = math.Sqrt(squares / (n - 1) / n)
	}
	if e.SE < floor {
		e.SE, e.effective = 0, 0
	}
	return e
}

// effective returns Bell and McCaffrey's degrees of freedom, to one decimal. They are one fewer than the clusters if those are equal,
// and about 4 at most if one is half of the whole.
func effective(clusters []cluster, n float64) float64 {
	var own, sum, squares float64
	for _, c := range clusters {
		h := c.size / n
		q := h * h / (1 - h)
		own, sum, squares = own+h*h, sum+q, squares+q*q
	}
	return max(1, math.Round(10/(own+max(0, sum*sum-squares)))/10)
}

// freedom returns the degrees of freedom of the interval and of the test.
func (e Estimate) freedom() float64 { return cmp.Or(e.effective, float64(e.DF)) }

// T returns the two-sided 95% quantile of Student's t.
func T(df int) float64 { return quantile(float64(df), Alpha) }

// TAt is [T] at the confidence 1 − alpha.
func TAt(df int, alpha float64) float64 { return quantile(float64(df), alpha) }

func quantile(df, alpha float64) float64 {
	key := [2]float64{df, alpha}
	t, known := quantiles.Load(key)
	if !known {
		t = student(df).Quantile(1 - alpha/2)
		quantiles.Store(key, t)
	}
	return t.(float64)
}

// quantiles remembers [quantile], which is slow and is asked for every value of every group.
var quantiles sync.Map

// Amount estimates the mean of something that is never negative, such as tokens or time.
func Amount(tasks []Task) Estimate { return AmountDifference(tasks).clipped(0, math.Inf(1)) }

// Minus returns each task's value less so many times that of the same task in other.
func Minus(own, other []Task, times float64) []Task {
	tasks := slices.Clone(own)
	for i := range tasks {
		tasks[i].Value -= times * other[i].Value
	}
	return tasks
}

// stretch is what skew adds to an interval that reaches so far from an amount's mean, both as parts of that mean.
// 3 is the least whole factor that covers log-normal amounts with a σ of 1.2.
func stretch(reach float64) float64 { return 3 * reach * min(reach, 1) }

// AmountDifference estimates the mean of per-task differences between amounts. A sample tends to miss the few largest tasks,
// which makes both its mean and its spread too small, so the end of the interval that is further from 0 is stretched.
func AmountDifference(tasks []Task) Estimate {
	e, size := symmetric(tasks, nil), 0.0
	if e.SE == 0 {
		return e
	}
	for _, t := range tasks {
		size += math.Abs(t.Value) / float64(len(tasks))
	}
	mean, se := e.Value, e.SE
	return e.within(func(t float64) (float64, float64) {
		more := stretch(t*se/size) * mean
		return mean - t*se + min(0, more), mean + t*se + max(0, more)
	})
}

// symmetric gives the interval mean ± t·SE.
func symmetric(tasks []Task, weights []float64) Estimate {
	e := estimate(tasks, weights)
	e.differing = differingOf(tasks)
	if e.SE == 0 {
		return e
	}
	mean, se := e.Value, e.SE
	e.Distance = math.Abs(mean) / se
	return e.within(func(t float64) (float64, float64) { return mean - t*se, mean + t*se })
}

// Share estimates the mean of values from 0 to 1, such as recall.
func Share(tasks []Task) Estimate {
	e := symmetric(tasks, nil)
	if e.SE == 0 {
		return e.wilson(float64(e.N))
	}
	return e.clipped(0, 1)
}

// Rate estimates the chance of an event, such as a pass, by Wilson's interval at the effective sample size.
func Rate(tasks []Task) Estimate { return rate(tasks, nil) }

func rate(tasks []Task, weights []float64) Estimate {
	e := estimate(tasks, weights)
	size := float64(e.N)
	if e.SE > 0 {
		rollouts := 0
		for _, t := range tasks {
			rollouts += t.Rollouts
		}
		size = min(e.Value*(1-e.Value)/(e.SE*e.SE), float64(rollouts))
	}
	return e.wilson(size)
}

// ShareDifference estimates the mean of per-task differences between shares or rates.
// If every task differs by the same, the interval allows for as large a part of unseen tasks
// differing by the most as Wilson's interval allows for an event that was never seen.
func ShareDifference(tasks []Task) Estimate { return shareDifference(tasks, nil) }

func shareDifference(tasks []Task, weights []float64) Estimate {
	e := symmetric(tasks, weights)
	if e.SE > 0 || e.DF == 0 {
		return e.clipped(-1, 1)
	}
	d, n := e.Value, float64(e.N)
	e.Distance = math.Sqrt(n * math.Abs(d)) // the t at which the interval reaches 0
	return e.within(func(t float64) (float64, float64) {
		_, unseen := Wilson(0, n, t)
		return d - unseen*(1+d), d + unseen*(1-d)
	})
}

// Least is the lower end of the interval of a [ShareDifference], at the confidence 1 − alpha. Tasks that hardly differ say little
// of those not seen, so it also allows for those, as the interval does where all differ alike.
func Least(tasks []Task, alpha float64) float64 {
	e := ShareDifference(tasks).At(alpha)
	if math.IsNaN(e.Low) {
		return -1
	} else if e.SE == 0 {
		return e.Low
	}
	_, unseen := Wilson(0, float64(e.N), quantile(float64(e.DF), alpha))
	return max(-1, e.Value-math.Hypot(e.Value-e.Low, unseen*(1+e.Value)))
}

// PartialShareDifference is [ShareDifference] over n tasks of which only these were measured twice. On the others both sides
// have the very same outcomes, which differ by exactly 0 and so add no uncertainty. There must be a task.
func PartialShareDifference(anew []Task, n int) Estimate {
	e, part := ShareDifference(anew), float64(len(anew))/float64(n)
	bounds := e.bounds
	e.Value, e.SE, e.N = part*e.Value, part*e.SE, n
	if bounds == nil {
		e.Low, e.High = -part, part // one task shows nothing of its spread
		return e
	}
	return e.within(func(t float64) (float64, float64) {
		low, high := (*bounds)(t)
		return part * low, part * high
	})
}

// Wilson returns the score interval for a proportion p of a sample of size n, at quantile t.
func Wilson(p, n, t float64) (low, high float64) {
	k := t * t / n
	centre, half := (p+k/2)/(1+k), t*math.Sqrt(max(0, p*(1-p))/n+k/(4*n))/(1+k)
	return min(p, max(0, centre-half)), max(p, min(1, centre+half))
}

// Quantile interpolates at p·(n−1) among the values, of which there must be one. It sorts them.
func Quantile(values []float64, p float64) float64 {
	slices.Sort(values)
	at := p * float64(len(values)-1)
	below := int(at)
	above := min(below+1, len(values)-1)
	return values[below] + (at-float64(below))*(values[above]-values[below])
}
