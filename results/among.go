package results

import (
	"slices"

	"assay/results/score"
	"assay/results/stats"
)

// Among compares arms that may come from different runs. Each row has a cell for each of them, and each cell has the metric.
// It returns their means, and each one's difference from each earlier one, with Holm's correction over all those pairs.
func Among(rows []*Row, metric score.Metric) (means []Value, differences [][]Value) {
	arms := make([][]stats.Task, len(rows[0].Cells))
	for _, r := range rows {
		for i, c := range r.Cells {
			m := slices.IndexFunc(c.metrics, func(own score.Metric) bool { return own.Name == metric.Name })
			arms[i] = append(arms[i], stats.Task{Repo: r.Repo, Value: c.values[m], Rollouts: int(c.counts[m])})
		}
	}
	var ps []float64
	var tested []*Value
	for i, own := range arms {
		means = append(means, valueOf(estimators[metric.Kind](own)))
		differences = append(differences, make([]Value, i))
		for j, other := range arms[:i] {
			d := &differences[i][j]
			*d = Tested(comparators[metric.Kind](stats.Minus(own, other, 1)))
			if d.P != nil {
				ps, tested = append(ps, *d.P), append(tested, d)
			}
		}
	}
	for i, adjusted := range stats.Holm(ps) {
		tested[i].PAdjusted = &adjusted
	}
	return means, differences
}
