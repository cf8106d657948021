package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/results/score"
	"assay/results/stats"
)

// fold makes a suite's scorecard from its table.
func (t *table) fold() Suite {
	// In a fixed order, the same outcomes give the same sums to the last bit, whatever order they ran in.
	slices.SortFunc(t.rows, func(a, b *Row) int { return cmp.Compare(a.Task, b.Task) })
	s := Suite{
		Suite: t.suite.Suite, Name: t.suite.Name, Tree: t.suite.Tree, Rollouts: int(t.suite.Rollouts), Tasks: len(t.rows), Unit: "repo",
		TruthFiles: t.truth, AbsentFiles: t.absent, Notes: append([]string{}, t.suite.Notes...), Scorer: t.scorer, Rows: t.rows,
	}
	s.Arms, s.Differences = t.compare(t.rows)
	s.Breakdowns = t.breakdowns()
	t.describeTasks(&s)
	t.describeDriven(&s)
	repos, answered := map[string]bool{}, map[string]bool{}
	for _, r := range t.rows {
		if repos[r.Repo] = true; slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.tally.Scored > 0 }) {
			answered[r.Repo] = true
		}
	}
	if s.Repos = len(repos); len(answered) < stats.MinRepos {
		s.Unit = "task"
		if len(answered) > 0 && len(t.scorer.Metrics) > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("With under %d repos, the intervals treat tasks as independent and hold for these repos only.", stats.MinRepos))
		}
	} else if few := s.onFewRepos(); len(few) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("With answers from under %d repos, these intervals treat tasks as independent: %s.", stats.MinRepos, strings.Join(few, ", ")))
	}
	if t.absent > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%d of %d changed files are not in the %s tree and are left out of the truth.", t.absent, t.absent+t.truth, s.Tree))
	}
	return s
}

// onFewRepos names the arms and differences whose deciding metric could not be clustered by repository.
func (s *Suite) onFewRepos() []string {
	var names []string
	deciding := s.Scorer.Deciding()
	for _, a := range s.Arms {
		if a.Metrics[deciding].ByTask {
			names = append(names, a.Arm)
		}
	}
	for _, d := range s.Differences {
		if d.Metrics[deciding].ByTask {
			names = append(names, d.Arm+" − "+d.Baseline)
		}
	}
	return names
}

// compare returns each arm's results on the rows, and each later arm's difference from the first.
func (t *table) compare(rows []*Row) ([]Arm, []Difference) {
	arms, differences := []Arm{}, []Difference{}
	for i, spec := range t.suite.Arms {
		arms = append(arms, t.arm(rows, i))
		if i > 0 {
			differences = append(differences, Difference{Arm: spec.Name, Baseline: t.suite.Arms[0].Name, Metrics: t.difference(rows, i, 0)})
		}
	}
	return arms, differences
}

var (
	estimators  = map[score.Kind]func([]stats.Task) stats.Estimate{score.Share: stats.Share, score.Rate: stats.Rate, score.Amount: stats.Amount}
	comparators = map[score.Kind]func([]stats.Task) stats.Estimate{
		score.Share: stats.ShareDifference, score.Rate: stats.ShareDifference, score.Amount: stats.AmountDifference,
	}
)

func (t *table) arm(rows []*Row, arm int) Arm {
	a := Arm{Arm: t.suite.Arms[arm].Name, Metrics: map[string]Value{}}
	answered := 0
	for _, r := range rows {
		c := &r.Cells[arm]
		a.Jobs.add(c.tally)
		answered += min(c.tally.Scored, 1)
		for _, reason := range c.reasons {
			a.Reasons = addReason(a.Reasons, reason)
		}
	}
	means := score.Scores{}
	for m, metric := range t.scorer.Metrics {
		var tasks []stats.Task
		for _, r := range rows {
			if c := &r.Cells[arm]; c.has(m) {
				tasks = append(tasks, stats.Task{Repo: r.Repo, Value: c.means[m], Rollouts: int(c.counts[m])})
			}
		}
		if len(tasks) > 0 {
			a.Metrics[metric.Name] = valueOf(estimators[metric.Kind](tasks))
			means[metric.Name] = a.Metrics[metric.Name].Value
		}
	}
	t.addRatios(a.Metrics, rows, arm)
	if t.scorer.Derive != nil {
		for name, value := range t.scorer.Derive(means) {
			a.Metrics[name] = Value{Value: value, N: answered}
		}
	}
	if a.Jobs.Lost > 0 {
		a.WithLost = t.withLost(rows, arm)
	}
	return a
}

func (t *table) withLost(rows []*Row, arm int) map[string]Bounds {
	bounds := map[string]Bounds{}
	for m, metric := range t.scorer.Metrics {
		if metric.Kind == score.Amount || !slices.Contains(t.scorer.Headline, metric.Name) || slices.Contains(t.scorer.PerTask, metric.Name) {
			continue
		}
		// Of the metrics after the deciding one, some are not for every kind of arm.
		if metric.Name != t.scorer.Headline[0] && !slices.ContainsFunc(rows, func(r *Row) bool { return r.Cells[arm].has(m) }) {
			continue
		}
		var low, high, tasks float64
		for _, r := range rows {
			c := &r.Cells[arm]
			sum, lost, rollouts := 0.0, float64(c.tally.Lost), float64(c.tally.Lost)
			if c.has(m) {
				sum, rollouts = c.means[m]*float64(c.tally.Scored), lost+float64(c.tally.Scored)
			}
			if rollouts > 0 {
				low, high, tasks = low+sum/rollouts, high+(sum+lost)/rollouts, tasks+1
			}
		}
		bounds[metric.Name] = Bounds{low / tasks, high / tasks}
	}
	return bounds
}

func (j *Jobs) add(o Jobs) {
	*j = Jobs{j.Planned + o.Planned, j.Scored + o.Scored, j.Lost + o.Lost, j.Skipped + o.Skipped, j.Pending + o.Pending, j.Reused + o.Reused}
}

func (t *table) difference(rows []*Row, arm, baseline int) map[string]Value {
	values := map[string]Value{}
	for m, metric := range t.scorer.Metrics {
		var tasks []stats.Task
		for _, r := range rows {
			if a, b := &r.Cells[arm], &r.Cells[baseline]; a.has(m) && b.has(m) {
				tasks = append(tasks, stats.Task{Repo: r.Repo, Value: a.means[m] - b.means[m]})
			}
		}
		if len(tasks) > 0 {
			values[metric.Name] = valueOf(comparators[metric.Kind](tasks))
		}
	}
	t.addPairedRatios(values, rows, arm, baseline)
	return values
}

func (t *table) breakdowns() []Breakdown {
	groups := map[string]map[string][]*Row{}
	for _, r := range t.rows {
		for label, value := range r.Labels {
			if groups[label] == nil {
				groups[label] = map[string][]*Row{}
			}
			groups[label][value] = append(groups[label][value], r)
		}
	}
	breakdowns := []Breakdown{}
	for _, label := range slices.Sorted(maps.Keys(groups)) {
		b := Breakdown{By: label}
		for _, value := range slices.Sorted(maps.Keys(groups[label])) {
			g := Group{Value: value, Tasks: len(groups[label][value])}
			g.Arms, g.Differences = t.compare(groups[label][value])
			b.Groups = append(b.Groups, g)
		}
		breakdowns = append(breakdowns, b)
	}
	return breakdowns
}
