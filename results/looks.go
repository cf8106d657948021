package results

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/gate"
	"assay/results/score"
	"assay/results/stats"
	"assay/results/stopping"
)

// TakeLook judges the n-th suite of an active run on the tasks of its next look, and returns that look as it is to be stored.
// It returns nil if one of their jobs has not ended.
func TakeLook(ctx context.Context, l *ledger.Ledger, run ledger.Run, plan *proto.Plan, n int) (*proto.Look, error) {
	suite := plan.Suites[n]
	next := len(suite.Stopping.Taken())
	if suite.Stopping.Ended() || next == len(suite.Stopping.Looks) {
		return nil, nil
	}
	scorer, _ := score.For(suite)
	t, seen := newTable(suite, scorer), seenBy(suite.Stopping, next)
	err := eachTask(ctx, l, run, plan, func(task *ledger.Task, e evidence) error {
		if task.Suite == n && seen[task.Task.Id] {
			t.evidence = e
			t.add(run, task)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the outcomes of run %s: %w", run.ID, err)
	}
	slices.SortFunc(t.rows, func(a, b *Row) int { return cmp.Compare(a.Task, b.Task) })
	t.control()
	s := t.atLook(next)
	if slices.ContainsFunc(s.Arms, func(a Arm) bool { return a.Jobs.Pending > 0 }) {
		return nil, nil
	}
	comparisons := make([]stopping.Evidence, len(s.Differences))
	for i := range comparisons {
		comparisons[i] = t.evidenceAtLook(&s, i)
	}
	return stopping.Take(suite.Stopping, comparisons, openGates(s, plan.Gates)), nil
}

// seenBy returns the ids of the tasks that a look sees.
func seenBy(s *proto.Stopping, look int) map[string]bool {
	seen := map[string]bool{}
	for _, id := range proto.TasksOf(s.Looks[:look+1]) {
		seen[id] = true
	}
	return seen
}

// atLook compares the arms on the tasks that a look sees, at its level.
func (t *table) atLook(look int) Suite {
	part, seen := *t, seenBy(t.suite.Stopping, look)
	part.rows = slices.DeleteFunc(slices.Clone(t.rows), func(r *Row) bool { return !seen[r.Task] })
	part.alpha = t.suite.Stopping.Looks[look].Alpha
	s := Suite{Name: t.suite.Name, Scorer: t.scorer, Rows: part.rows, Alpha: part.alpha}
	s.Arms, s.Differences = part.compare(part.rows)
	part.conclude(&s)
	return s
}

// evidenceAtLook is what the rule needs of the i-th difference.
func (t *table) evidenceAtLook(s *Suite, i int) (e stopping.Evidence) {
	own, base, d, m := i+1, t.baselines[i+1], s.Differences[i], t.scorer.Index(t.scorer.Deciding())
	metric, tasks := t.scorer.Metrics[m], paired(s.Rows, own, base, m)
	if len(tasks) == 0 {
		return e
	}
	e.Difference, e.Unearned = comparators[metric.Kind](tasks), d.Conclusion.Unearned
	e.Missing = s.Arms[own].Missing()+s.Arms[base].Missing() > 0
	if _, bounded := d.WithLost[metric.Name]; bounded {
		worst, best := extremes(s.Rows, own, base, m)
		e.Extremes = []stats.Estimate{stats.ShareDifference(worst), stats.ShareDifference(best)}
	}
	if c := d.Conclusion; c.Cost != nil && c.Cost.Ratio != nil {
		v := aligned(s.Rows, t.column(own, score.CostUSD), t.column(base, score.CostUSD))
		e.Saving = &stopping.Saving{Shown: c.cheaper(), Margin: c.Success.Margin, Cost: stats.RatioOf(v[0], v[1])}
	}
	return e
}

// openGates names the suite's gates that more tasks could yet decide.
func openGates(s Suite, gates []*proto.Gate) (names []string) {
	card := Scorecard{State: ledger.RunDone, Suites: []Suite{s}}
	card.decideGates(gates)
	for _, g := range card.Gates {
		if g.Verdict == gate.Inconclusive && g.Value != nil {
			names = append(names, g.Name)
		}
	}
	return names
}

// cheaper reports whether the arm solves no fewer tasks, for less.
func (c *Conclusion) cheaper() bool {
	return c.Cost != nil && c.Cost.Verdict == Less && c.Success.Verdict == NoFewer
}
