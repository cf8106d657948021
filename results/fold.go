package results

import (
	"cmp"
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
		Alpha: t.alpha,
	}
	t.control()
	s.Arms, s.Differences = t.compare(t.rows)
	t.conclude(&s)
	t.concludeByLooks(&s)
	s.Breakdowns = t.breakdowns()
	t.describeTasks(&s)
	t.describeMeasured(&s)
	if t.summary != nil {
		d := t.summary.Details()
		s.Notes, s.Sections, s.EdgeTypes, s.Expectations = append(s.Notes, d.Notes...), d.Sections, d.EdgeTypes, d.Expectations
	}
	t.describeDriven(&s)
	t.describeUse(&s)
	t.describeFailures(&s)
	s.WorthReading = t.readings()
	t.describeImported(&s)
	t.describeLooks(&s)
	repos, answered := map[string]bool{}, map[string]bool{}
	for _, r := range t.rows {
		repos[r.Repo] = true
		if slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.tally.Scored > 0 }) {
			answered[r.Repo] = true
		}
	}
	s.Repos = len(repos)
	if len(answered) < stats.MinRepos {
		s.Unit = "task"
		if len(answered) > 0 && len(t.scorer.Metrics) > 0 {
			s.notef("With under %d repos, the intervals treat tasks as independent and hold for these repos only.", stats.MinRepos)
		}
	} else if few := s.onFewRepos(); len(few) > 0 {
		s.notef("With answers from under %d repos, these intervals treat tasks as independent: %s.",
			stats.MinRepos, strings.Join(few, ", "))
	}
	if t.absent > 0 && !t.def.NamesAbsent {
		s.notef("%d of %d changed files are not in the %s tree and are left out of the truth.", t.absent, t.absent+t.truth, s.Tree)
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

// compare returns each arm's results on the rows, and each later arm's difference from its baseline.
func (t *table) compare(rows []*Row) ([]Arm, []Difference) {
	arms, differences := []Arm{}, []Difference{}
	for i := range t.suite.Arms {
		arms = append(arms, t.arm(rows, i))
	}
	for i := 1; i < len(arms); i++ {
		base := t.baselines[i]
		d := Difference{Arm: arms[i].Arm, Baseline: arms[base].Arm, Metrics: t.difference(rows, i, base)}
		if arms[base].bounded() || arms[i].bounded() {
			d.WithLost = t.withLost(rows, i, base)
		}
		differences = append(differences, d)
	}
	return arms, differences
}

var (
	estimators = map[score.Kind]func([]stats.Task) stats.Estimate{
		score.Share: stats.Share, score.Rate: stats.Rate, score.Amount: stats.Amount,
	}
	comparators = map[score.Kind]func([]stats.Task) stats.Estimate{
		score.Share: stats.ShareDifference, score.Rate: stats.ShareDifference, score.Amount: stats.AmountDifference,
	}
)

// omits reports whether the table is that of a group, and leaves the metric out.
func (t *table) omits(m score.Metric) bool {
	return t.inGroup && !slices.Contains(t.scorer.Headline, m.Name)
}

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
	means, tasks := score.Scores{}, make([]stats.Task, 0, len(rows))
	for m, metric := range t.scorer.Metrics {
		if t.omits(metric) {
			continue
		}
		tasks = tasks[:0]
		for _, r := range rows {
			if c := &r.Cells[arm]; c.has(m) {
				tasks = append(tasks, stats.Task{Repo: r.Repo, Value: c.values[m], Rollouts: int(c.counts[m])})
			}
		}
		if len(tasks) > 0 {
			v := t.valueOf(estimators[metric.Kind](tasks))
			if metric.HasQuantiles() {
				v.addQuantiles(rows, arm, m)
			}
			a.Metrics[metric.Name], means[metric.Name] = v, v.Value
		}
	}
	t.addRatios(a.Metrics, rows, arm)
	if t.scorer.Derive != nil {
		for name, value := range t.scorer.Derive(means) {
			a.Metrics[name] = Value{Value: value, N: answered}
		}
	}
	if a.bounded() {
		a.WithLost = t.withLost(rows, arm, noBaseline)
	}
	return a
}

// addQuantiles adds the median and P95 of metric m over an arm's scored rollouts, of which there must be one.
func (v *Value) addQuantiles(rows []*Row, arm, m int) {
	var values []float64
	for _, r := range rows {
		values = append(values, r.Cells[arm].samples(m)...)
	}
	v.Median, v.P95 = new(stats.Quantile(values, 0.5)), new(stats.Quantile(values, 0.95))
}

func (j *Jobs) add(o Jobs) {
	*j = Jobs{j.Planned + o.Planned, j.Scored + o.Scored, j.Lost + o.Lost, j.Skipped + o.Skipped, j.Pending + o.Pending, j.Reused + o.Reused}
}

// paired returns an arm's differences from a baseline on metric m, for the tasks that both answered.
func paired(rows []*Row, arm, baseline, m int) []stats.Task {
	tasks := make([]stats.Task, 0, len(rows))
	for _, r := range rows {
		if a, b := &r.Cells[arm], &r.Cells[baseline]; a.has(m) && b.has(m) {
			tasks = append(tasks, stats.Task{Repo: r.Repo, Value: a.values[m] - b.values[m]})
		}
	}
	return tasks
}

func (t *table) difference(rows []*Row, arm, baseline int) map[string]Value {
	values := map[string]Value{}
	for m, metric := range t.scorer.Metrics {
		if t.omits(metric) {
			continue
		}
		if tasks := paired(rows, arm, baseline, m); len(tasks) > 0 {
			values[metric.Name] = t.differenceOf(comparators[metric.Kind](tasks))
		}
	}
	t.addPairedRatios(values, rows, arm, baseline)
	return values
}

// ByRepo is the breakdown that every suite has.
const ByRepo = "repo"

// group keeps to the headline metrics, since a run may have thousands of groups. It has no p-values:
// among so many, some would be small by chance.
func (t *table) group(value string, rows []*Row) Group {
	g := Group{Value: value, Tasks: len(rows)}
	part := *t
	part.inGroup = true
	g.Arms, g.Differences = part.compare(rows)
	for i := range g.Arms {
		g.Arms[i].Reasons = nil
	}
	return g
}

func (t *table) breakdowns() []Breakdown {
	groups := map[string]map[string][]*Row{}
	add := func(label, value string, r *Row) {
		if groups[label] == nil {
			groups[label] = map[string][]*Row{}
		}
		groups[label][value] = append(groups[label][value], r)
	}
	for _, r := range t.rows {
		add(ByRepo, r.Repo, r)
		for label, value := range r.Labels {
			add(label, value, r)
		}
	}
	breakdowns := []Breakdown{}
	for _, label := range slices.Sorted(maps.Keys(groups)) {
		b := Breakdown{By: label}
		for _, value := range slices.Sorted(maps.Keys(groups[label])) {
			b.Groups = append(b.Groups, t.group(value, groups[label][value]))
		}
		breakdowns = append(breakdowns, b)
	}
	return breakdowns
}
