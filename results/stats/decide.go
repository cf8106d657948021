package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the p-value below which a difference is decided.
const Alpha = 0.05

// power is the chance of a decision that counts as likely.
const power = 0.8

// maxTasks is more than any run can have.
const maxTasks = 1_000_000

func student[N int | float64](df N) distuv.StudentsT {
	return distuv.StudentsT{Sigma: 1, Nu: float64(df)}
}

// P returns the two-sided p-value of a difference, if it has an interval. In a large sample it is Student's, and below [Alpha]
// exactly when that interval excludes "no difference". Where few tasks differ it is exact, and may disagree with the interval.
func (e Estimate) P() (float64, bool) {
	if math.IsNaN(e.Low) {
		return 0, false
	} else if e.DF == 0 {
		return 1, true
	}
	p, n := min(1, 2*student(e.freedom()).Survival(e.Distance)), e.differing.count
	switch {
	case n == 0:
		return p, true
	case e.SE == 0:
		// Every task differs alike, which leaves Student's test nothing to go by.
		// Repositories flip as wholes, unless so few never could decide.
		return max(unanimous(n), min(p, unanimous(max(e.DF+1, fewestFlips)))), true
	case n > MaxExact:
		return p, true
	case e.ByTask:
		return signFlip(e.differing.values[:n]), true
	}
	// The exact test knows nothing of repositories, so the clustered one must agree.
	return max(p, signFlip(e.differing.values[:n])), true
}

// Holm adjusts p-values so that the chance of any false decision among them is at most [Alpha].
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted, highest := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}

// reach is how many standard errors a true difference must be from 0 to be likely decided, as one of some comparisons.
func reach(df, comparisons int) float64 {
	return student(df).Quantile(1-Alpha/2/float64(comparisons)) + student(df).Quantile(power)
}

// Needed says how much more of the same would likely decide a difference, if it is truly as large as
// measured. More tasks of the same repositories cannot make up for how repositories differ, so a clustered
// sample grows by whole ones. Both are 0 if no run could be large enough.
func (e Estimate) Needed(comparisons int) (tasks, repos int) {
	units := e.DF + 1
	each := float64(e.N) / float64(units)
	enough := func(n int) bool {
		growth, alpha := float64(n)/float64(units), Alpha/float64(comparisons)
		if differ := float64(e.differing.count); differ > 0 && e.SE == 0 {
			return unanimous(n) < alpha
		} else if differ > 0 && unanimous(int(differ*growth)) >= alpha {
			return false
		}
		return e.Distance*math.Sqrt(growth) >= reach(max(1, int(float64(n-1)*e.freedom()/float64(max(1, e.DF)))), comparisons)
	}
	few, many := units, int(maxTasks/each)
	if many <= few || !enough(many) {
		return 0, 0
	}
	for few+1 < many {
		if middle := (few + many) / 2; enough(middle) {
			many = middle
		} else {
			few = middle
		}
	}
	if e.ByTask {
		return many - units, 0
	}
	return int(math.Ceil(float64(many-units) * each)), many - units
}

// Detectable is the smallest true difference that a new sample would likely decide, if it spreads as
// this one does. It gains only as far as both its tasks and its repositories grow.
func (e Estimate) Detectable(tasks, repos, comparisons int) (float64, bool) {
	if e.SE == 0 || tasks < 2 {
		return 0, false
	}
	shrink, df := float64(e.N)/float64(tasks), tasks-1
	if repos >= MinRepos {
		df = repos - 1
		if !e.ByTask {
			shrink = max(shrink, float64(e.DF+1)/float64(repos))
		}
	}
	return reach(df, comparisons) * e.SE * math.Sqrt(shrink), true
}
