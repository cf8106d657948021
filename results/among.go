package results

import (
	"slices"

	"assay/results/score"
	"assay/results/stats"
)

// Among compares arms that may come from different runs. Each row has a cell for each of them, and each cell has the metric.
// It returns their means, and each one's difference from each earlier one, with Holm's correction over all those pairs.
func Among(rows []*Row, metric score.Metric) (means []Value, differences [][]Value) {
	tasksOf := func(value func(cells []Cell) (float64, int32)) []stats.Task {
		tasks := make([]stats.Task, len(rows))
		for i, r := range rows {
			v, rollouts := value(r.Cells)
			tasks[i] = stats.Task{Repo: r.Repo, Value: v, Rollouts: int(rollouts)}
		}
		return tasks
	}
	of := func(c *Cell) (float64, int32) {
		m := slices.IndexFunc(c.metrics, func(own score.Metric) bool { return own.Name == metric.Name })
		return c.means[m], c.counts[m]
	}
	var ps []float64
	var tested []*Value
	for i := range rows[0].Cells {
		means = append(means, valueOf(estimators[metric.Kind](tasksOf(func(cells []Cell) (float64, int32) { return of(&cells[i]) }))))
		differences = append(differences, make([]Value, i))
		for j := range i {
			d := &differences[i][j]
			*d = Tested(comparators[metric.Kind](tasksOf(func(cells []Cell) (float64, int32) {
				own, _ := of(&cells[i])
				other, _ := of(&cells[j])
				return own - other, 0
			})))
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
