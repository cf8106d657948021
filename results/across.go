package results

import (
	"slices"

	"assay/proto"
	"assay/results/score"
)

// Across is an arm in two runs of a suite, over the tasks that both have.
type Across struct {
	// Rows have two cells: the first run's, and the second's.
	Rows []*Row
	// A and B are each run's metrics, and Difference is B's less A's. Each metric is over the tasks that both answered.
	A, B, Difference map[string]Value
}

// Pair compares an arm that two suites have, as a scorecard compares two arms. The metrics are the second suite's.
func Pair(a, b *Suite, arm string) Across {
	first, second := a.ArmIndex(arm), b.ArmIndex(arm)
	earlier := make(map[string]*Row, len(a.Rows))
	for _, r := range a.Rows {
		earlier[r.Task] = r
	}
	var across Across
	for _, r := range b.Rows {
		if was := earlier[r.Task]; was != nil {
			x, y := &was.Cells[first], &r.Cells[second]
			across.Rows = append(across.Rows, &Row{Task: r.Task, Repo: r.Repo, Title: r.Title, Cells: []Cell{x.sharing(y, b.Scorer), y.sharing(x, b.Scorer)}})
		}
	}
	t := newTable(&proto.Suite{Arms: []*proto.Arm{{Name: arm}, {Name: arm}}}, b.Scorer)
	arms, differences := t.compare(across.Rows, func(string) bool { return true })
	across.A, across.B, across.Difference = arms[0].Metrics, arms[1].Metrics, differences[0].Metrics
	return across
}

// sharing returns the cell with only the metrics that another has too, in a scorer's order.
func (c *Cell) sharing(other *Cell, scorer score.Scorer) Cell {
	n := len(scorer.Metrics)
	shared := Cell{Arm: c.Arm, Jobs: c.Jobs, tally: c.tally, metrics: scorer.Metrics, means: make([]float64, n), counts: make([]int32, n)}
	for m, metric := range scorer.Metrics {
		own := slices.Index(c.metrics, metric)
		if _, both := other.Mean(metric.Name); !both || own < 0 {
			continue
		}
		shared.means[m], shared.counts[m] = c.means[own], c.counts[own]
		for _, one := range c.samples {
			if one.metric == own {
				shared.samples = append(shared.samples, sample{m, one.value})
			}
		}
	}
	return shared
}
