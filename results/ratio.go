package results

import (
	"cmp"
	"slices"

	"assay/results/score"
	"assay/results/stats"
)

// column is one metric of one arm.
type column struct{ arm, metric int }

func (t *table) column(arm int, name string) column { return column{arm, t.scorer.Index(name)} }

// aligned returns each column's values on the rows that have all the columns.
func aligned(rows []*Row, columns ...column) [][]stats.Task {
	values := make([][]stats.Task, len(columns))
	for _, r := range rows {
		if slices.ContainsFunc(columns, func(c column) bool { return !r.Cells[c.arm].has(c.metric) }) {
			continue
		}
		for i, c := range columns {
			values[i] = append(values[i], stats.Task{Repo: r.Repo, Value: r.Cells[c.arm].values[c.metric]})
		}
	}
	return values
}

// addRatios adds an arm's metrics that are one mean over another.
func (t *table) addRatios(metrics map[string]Value, rows []*Row, arm int) {
	for _, ratio := range t.scorer.Ratios {
		v := aligned(rows, t.column(arm, ratio.Over), t.column(arm, ratio.Under))
		if tasks := stats.Linearize(v[0], v[1]); tasks != nil && t.scorer.Metric(ratio.Name).Kind == score.Amount {
			metrics[ratio.Name] = t.valueOf(stats.Ratio(tasks))
		} else if tasks != nil {
			metrics[ratio.Name] = t.valueOf(stats.Pooled(tasks))
		}
	}
}

// addPairedRatios adds how two arms differ in those, and what one saves against the other.
func (t *table) addPairedRatios(metrics map[string]Value, rows []*Row, arm, baseline int) {
	for _, ratio := range t.scorer.Ratios {
		v := aligned(rows, t.column(arm, ratio.Over), t.column(arm, ratio.Under), t.column(baseline, ratio.Over), t.column(baseline, ratio.Under))
		switch own, other := stats.Linearize(v[0], v[1]), stats.Linearize(v[2], v[3]); {
		case own == nil || other == nil:
		case t.scorer.Metric(ratio.Name).Kind == score.Amount:
			metrics[ratio.Name] = t.differenceOf(stats.AmountDifference(stats.Minus(own, other, 1)))
		default:
			metrics[ratio.Name] = t.differenceOf(stats.PooledDifference(own, other))
		}
	}
	for _, saving := range t.scorer.Savings {
		v := aligned(rows, t.column(arm, saving.Of), t.column(baseline, saving.Of))
		if stats.Linearize(v[0], v[1]) != nil {
			e := stats.RatioOf(v[0], v[1]).At(cmp.Or(t.alpha, stats.Alpha))
			e.Value, e.Low, e.High = 1-e.Value, 1-e.High, 1-e.Low
			// It restates the difference in that amount, and is decided only when that is too.
			value := valueOf(e)
			value.Alpha = t.alpha
			if own, tested := e.P(); tested && metrics[saving.Of].P != nil {
				value.P = new(max(own, *metrics[saving.Of].P))
			}
			metrics[saving.Name] = value
		}
	}
}
