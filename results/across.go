package results

import (
	"slices"

	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// Across is an arm in two runs of a suite, over the tasks that both have.
type Across struct {
	// Rows have two cells: the first run's, and the second's.
	Rows []*Row
	// A and B are each run's metrics, and Difference is B's less A's. Each metric is over the tasks that both answered.
	A, B, Difference map[string]Value
	// Identical counts the tasks on which both runs have the very same outcomes.
	Identical int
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
			across.Rows = append(across.Rows, &Row{
				Task: r.Task, Repo: r.Repo, Title: r.Title, Cells: []Cell{x.sharing(y, b.Scorer), y.sharing(x, b.Scorer)},
			})
		}
	}
	t := newTable(&proto.Suite{Arms: []*proto.Arm{{Name: arm}, {Name: arm}}}, b.Scorer)
	arms, differences := t.compare(across.Rows)
	across.A, across.B, across.Difference = arms[0].Metrics, arms[1].Metrics, differences[0].Metrics
	anew := slices.DeleteFunc(slices.Clone(across.Rows), (*Row).identical)
	across.Identical = len(across.Rows) - len(anew)
	if across.Identical > 0 {
		t.narrow(across.Difference, anew)
	}
	return across
}

// identical reports whether a row's two cells have the very same outcomes, scored alike. Answers that were measured twice are not.
func (r *Row) identical() bool {
	a, b := &r.Cells[0], &r.Cells[1]
	return a.tally.Scored > 0 && a.outcomes == b.outcomes && slices.Equal(a.means(), b.means()) &&
		(a.reused() || b.reused() || a.Jobs[0].Job == b.Jobs[0].Job)
}

// narrow leaves the differences only the uncertainty of the rows that were measured anew.
func (t *table) narrow(differences map[string]Value, anew []*Row) {
	none := !slices.ContainsFunc(anew, func(r *Row) bool { return r.Cells[0].tally.Scored > 0 && r.Cells[1].tally.Scored > 0 })
	for m, metric := range t.scorer.Metrics {
		d, measured := differences[metric.Name]
		switch tasks := paired(anew, 1, 0, m); {
		case measured && none:
			differences[metric.Name] = Value{Low: new(0.0), High: new(0.0), N: d.N, P: new(1.0)}
		case len(tasks) > 0 && len(tasks) < d.N && metric.Kind != score.Amount && !t.scorer.IsRatio(metric.Name):
			differences[metric.Name] = Tested(stats.PartialShareDifference(tasks, d.N))
		}
	}
}

// sharing returns the cell with only the metrics that another has too, in a scorer's order.
func (c *Cell) sharing(other *Cell, scorer score.Scorer) Cell {
	n := len(scorer.Metrics)
	shared := Cell{Arm: c.Arm, Jobs: c.Jobs, tally: c.tally, metrics: scorer.Metrics, values: make([]float64, n), counts: make([]int32, n)}
	shared.outcomes = c.outcomes
	for m, metric := range scorer.Metrics {
		own := slices.Index(c.metrics, metric)
		if _, both := other.Mean(metric.Name); !both || own < 0 {
			continue
		}
		shared.values[m], shared.counts[m] = c.values[own], c.counts[own]
		shared.values = append(shared.values, c.samples(own)...)
	}
	return shared
}
