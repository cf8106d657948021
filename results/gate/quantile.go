package gate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"assay/proto"
	"assay/results/stats"
)

var quantiles = map[string]float64{proto.StatisticMedian: 0.5, proto.StatisticP95: 0.95}

const (
	draws = 400
	// leastBeyond is how many rollouts must lie above a quantile for it to have an interval.
	leastBeyond = 3
)

// resampled compares quantiles over rollouts. Their standard errors come from drawing repositories
// with replacement, the same for both sides, or tasks where the repositories are too few.
type resampled struct {
	// own and other have the quantile as it was observed, and then in each draw.
	own, other   []float64
	tasks, units int
	alpha        float64
}

// point is one rollout's score, and the unit that it is drawn with.
type point struct {
	value float64
	unit  int
}

func resample(own, other []*proto.Sample, p, alpha float64) resampled {
	c := resampled{tasks: len(own), alpha: alpha}
	units, repos := make([]int, len(own)), map[string]int{}
	for i, s := range own {
		if _, seen := repos[s.Repo]; !seen {
			repos[s.Repo] = len(repos)
		}
		units[i] = repos[s.Repo]
	}
	c.units = len(repos)
	if c.units < stats.MinRepos {
		for i := range units {
			units[i] = i
		}
		c.units = len(units)
	}
	a, b := points(own, units), points(other, units)
	weights := slices.Repeat([]int{1}, c.units)
	enough := func(side []point) bool { return side == nil || float64(len(side))*(1-p) >= leastBeyond }
	random := rand.New(rand.NewPCG(1, 1)) // the same outcomes always get the same verdict
	for range draws + 1 {
		c.own, c.other = append(c.own, quantile(a, weights, p)), append(c.other, quantile(b, weights, p))
		if c.units < 2 || !enough(a) || !enough(b) {
			break
		}
		clear(weights)
		for range c.units {
			weights[random.IntN(c.units)]++
		}
	}
	return c
}

func points(samples []*proto.Sample, units []int) (sorted []point) {
	for i, s := range samples {
		for _, value := range s.Values {
			sorted = append(sorted, point{value, units[i]})
		}
	}
	slices.SortFunc(sorted, func(a, b point) int { return cmp.Compare(a.value, b.value) })
	return sorted
}

// quantile is [stats.Quantile] of the points, each repeated by its unit's weight.
func quantile(sorted []point, weights []int, p float64) float64 {
	total := 0
	for _, pt := range sorted {
		total += weights[pt.unit]
	}
	nth := func(n int) float64 {
		for _, pt := range sorted {
			n -= weights[pt.unit]
			if n < 0 {
				return pt.value
			}
		}
		return 0
	}
	whole, part := math.Modf(p * float64(total-1))
	below, above := nth(int(whole)), nth(min(int(whole)+1, total-1))
	return below + part*(above-below)
}

// estimate gives a function of the two quantiles an interval, unless it is the same in all draws.
func (c resampled) estimate(of func(own, other float64) float64) stats.Estimate {
	values := make([]float64, len(c.own))
	for i := range values {
		values[i] = of(c.own[i], c.other[i])
	}
	e := stats.Estimate{Value: values[0], N: c.tasks, Low: math.NaN(), High: math.NaN()}
	if len(values) == 1 {
		return e
	}
	if se := stat.StdDev(values[1:], nil); se > rounding*max(1, math.Abs(e.Value)) && !math.IsInf(se, 0) {
		half := stats.TAt(c.units-1, c.alpha) * se * math.Sqrt(float64(c.units)/float64(c.units-1))
		e.Low, e.High = e.Value-half, e.Value+half
	}
	return e
}

// logged is estimate on the logarithm, for what is skewed and never negative.
func (c resampled) logged(of func(own, other float64) float64) stats.Estimate {
	e := c.estimate(func(own, other float64) float64 { return math.Log(of(own, other)) })
	e.Value, e.Low, e.High = of(c.own[0], c.other[0]), math.Exp(e.Low), math.Exp(e.High)
	if math.IsInf(e.High, 0) {
		e.Low, e.High = math.NaN(), math.NaN()
	}
	return e
}

func (c resampled) value() stats.Estimate {
	return c.logged(func(own, _ float64) float64 { return own })
}

func (c resampled) base() float64 { return c.other[0] }

func (c resampled) excess(times float64) stats.Estimate {
	return c.estimate(func(own, other float64) float64 { return own - times*other })
}

func (c resampled) ratio() stats.Estimate {
	return c.logged(func(own, other float64) float64 { return own / other })
}
