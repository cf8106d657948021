package gate

import (
	"math"
	"slices"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// measure estimates what a gate is about, over the tasks that both sides answered. Its N is 0 if there are none.
func measure(g *proto.Gate, m Metric, own, other []*proto.Sample, alpha float64) finding {
	own, other = answered(own), answered(other)
	if g.Form != proto.FormValue {
		own, other = pair(own, other)
	}
	f := finding{form: g.Form, limit: g.Limit}
	if len(own) == 0 {
		return f
	}
	anew := make([]bool, len(other))
	for i := range other {
		anew[i] = !identical(own[i], other[i])
	}
	var sides comparison
	if g.Statistic == proto.StatisticMean {
		means := means{m.Kind, m.tasks(own), m.tasks(other), m.Under != "", anew}
		if means.own == nil || len(means.other) != len(other) {
			return f
		}
		sides = means
	} else {
		sides = resample(own, other, quantiles[g.Statistic], alpha)
	}
	f.identical = len(anew) > 0 && !slices.Contains(anew, true)
	switch {
	case g.Form == proto.FormValue:
		f.Estimate = sides.value().At(alpha)
	case g.Form == proto.FormDifference:
		f.Estimate = sides.excess(1).At(alpha)
	case sides.base() == 0:
		f.Estimate, f.form, f.limit = sides.excess(1).At(alpha), proto.FormDifference, 0
	default:
		f.Estimate = ratio(sides, m.Kind, g.Limit, alpha)
	}
	if f.identical {
		f.Value = map[string]float64{proto.FormDifference: 0, proto.FormRatio: 1}[f.form]
		f.Low, f.High = f.Value, f.Value
	}
	return f
}

// identical reports whether two samples are the very same outcomes, scored alike. Answers that were measured twice are not.
func identical(a, b *proto.Sample) bool {
	return a.Outcomes != 0 && a.Outcomes == b.Outcomes && (a.Reused || b.Reused) && a.Value == b.Value && a.Under == b.Under
}

// comparison is one statistic of an arm and of its reference, over the same tasks.
type comparison interface {
	// value is the arm's, and base the reference's.
	value() stats.Estimate
	base() float64
	// excess is the arm's less so many times the reference's.
	excess(times float64) stats.Estimate
	ratio() stats.Estimate
}

// ratio has an interval even where every task has the same ratio, as when nothing has changed:
// that of the difference for a share, and for an amount that of its excess over the limit.
func ratio(sides comparison, kind score.Kind, limit, alpha float64) stats.Estimate {
	e := sides.ratio().At(alpha)
	if !math.IsNaN(e.Low) {
		return e
	}
	if kind != score.Amount {
		limit = 1
	}
	excess := sides.excess(limit).At(alpha)
	e.Low, e.High = max(0, limit+excess.Low/sides.base()), limit+excess.High/sides.base()
	return e
}

func answered(samples []*proto.Sample) []*proto.Sample {
	return slices.DeleteFunc(slices.Clone(samples), func(s *proto.Sample) bool { return s.Rollouts == 0 })
}

// pair keeps the tasks that both have, in one order.
func pair(own, other []*proto.Sample) (a, b []*proto.Sample) {
	byTask := make(map[string]*proto.Sample, len(other))
	for _, s := range other {
		byTask[s.Task] = s
	}
	for _, s := range own {
		if counterpart := byTask[s.Task]; counterpart != nil {
			a, b = append(a, s), append(b, counterpart)
		}
	}
	return a, b
}

// tasks returns values whose mean is the metric, or none where it is undefined.
func (m Metric) tasks(samples []*proto.Sample) []stats.Task {
	var over, under []stats.Task
	for _, s := range samples {
		over = append(over, stats.Task{Repo: s.Repo, Value: s.Value, Rollouts: int(s.Rollouts)})
		under = append(under, stats.Task{Value: s.Under})
	}
	if m.Under != "" {
		return stats.Linearize(over, under)
	}
	return over
}

// means compares means, with the scorecard's intervals.
type means struct {
	kind       score.Kind
	own, other []stats.Task
	// linearized says that the metric is one mean over another.
	linearized bool
	// anew says for each task whether the two sides have outcomes of their own.
	anew []bool
}

func (c means) value() stats.Estimate {
	switch {
	case c.linearized && c.kind == score.Amount:
		return stats.Ratio(c.own)
	case c.linearized:
		return stats.Pooled(c.own)
	case c.kind == score.Rate:
		return stats.Rate(c.own)
	case c.kind == score.Share:
		return stats.Share(c.own)
	}
	return stats.Amount(c.own)
}

func (c means) base() float64 { return stats.Amount(c.other).Value }

func (c means) excess(times float64) stats.Estimate {
	tasks := stats.Minus(c.own, c.other, times)
	if c.kind == score.Amount {
		return stats.AmountDifference(tasks)
	} else if c.linearized && times == 1 {
		return stats.PooledDifference(c.own, c.other)
	}
	var anew []stats.Task
	for i, t := range tasks {
		if c.anew[i] {
			anew = append(anew, t)
		}
	}
	if len(anew) == 0 || len(anew) == len(tasks) || c.linearized {
		return stats.ShareDifference(tasks)
	}
	return stats.PartialShareDifference(anew, len(tasks))
}

func (c means) ratio() stats.Estimate { return stats.RatioOf(c.own, c.other) }
