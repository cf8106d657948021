package results

import (
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// missingAmong counts the jobs that are lost, or skipped although nothing is wrong with their task.
func missingAmong(reasons []Reason) (jobs int) {
	for _, r := range reasons {
		if r.Class != proto.Class_CLASS_SKIPPED.Word() || proto.SkipIsMissing(r.Reason) {
			jobs += r.Jobs
		}
	}
	return jobs
}

// Missing counts the arm's jobs that should have had an answer, and have ended without one.
func (a Arm) Missing() int { return missingAmong(a.Reasons) }

// bounded reports whether the effect of missing answers is worth stating. It is not for an arm that was never asked.
func (a Arm) bounded() bool { return a.Missing() > 0 && a.Jobs.Scored+a.Jobs.Lost > 0 }

// MissingNoun is what to call one of the arms' missing answers.
func MissingNoun(arms ...Arm) string {
	if slices.ContainsFunc(arms, func(a Arm) bool { return a.Missing() > a.Jobs.Lost }) {
		return "unanswered job"
	}
	return "lost job"
}

// countMissing writes how many answers two arms are missing, as in "3 lost jobs".
func countMissing(a, b Arm) string { return term.Count(a.Missing()+b.Missing(), MissingNoun(a, b)) }

// bounds are the cell's mean had its missing answers all scored 0, and all 1, if it has any such mean.
func (c *Cell) bounds(m int) (Bounds, bool) {
	sum, lost, scored := 0.0, float64(c.missing()), 0.0
	if c.has(m) {
		scored = float64(c.counts[m])
		sum = c.values[m] * scored
	}
	return Bounds{sum / (scored + lost), (sum + lost) / (scored + lost)}, scored+lost > 0
}

// extremes are the lowest and highest per-task differences from the baseline that the missing answers allow.
func extremes(rows []*Row, arm, baseline, m int) (lows, highs []stats.Task) {
	for _, r := range rows {
		own, asked := r.Cells[arm].bounds(m)
		if base, both := r.Cells[baseline].bounds(m); asked && both {
			lows = append(lows, stats.Task{Repo: r.Repo, Value: own.Low - base.High})
			highs = append(highs, stats.Task{Repo: r.Repo, Value: own.High - base.Low})
		}
	}
	return lows, highs
}

const noBaseline = -1

// withLost bounds an arm's differences from a baseline in the headline shares and rates or, with noBaseline, those themselves.
func (t *table) withLost(rows []*Row, arm, baseline int) map[string]Bounds {
	all, againstBaseline := map[string]Bounds{}, baseline != noBaseline
	for m, metric := range t.scorer.Metrics {
		if metric.Kind == score.Amount || !slices.Contains(t.scorer.Headline, metric.Name) || slices.Contains(t.scorer.PerTask, metric.Name) {
			continue
		}
		if t.scorer.IsRatio(metric.Name) {
			continue // how much a lost job would have weighed in a share of sums is not known
		}
		// Of the metrics after the deciding one, some are not for every kind of arm.
		has := func(arm int) bool { return slices.ContainsFunc(rows, func(r *Row) bool { return r.Cells[arm].has(m) }) }
		always := metric.Name == t.scorer.Deciding() || metric.Name == t.scorer.Always
		if !always && (!has(arm) || (againstBaseline && !has(baseline))) {
			continue
		}
		var sum Bounds
		tasks := 0.0
		add := func(low, high float64) { sum.Low, sum.High, tasks = sum.Low+low, sum.High+high, tasks+1 }
		if againstBaseline {
			lows, highs := extremes(rows, arm, baseline, m)
			for i := range lows {
				add(lows[i].Value, highs[i].Value)
			}
		} else {
			for _, r := range rows {
				if b, ok := r.Cells[arm].bounds(m); ok {
					add(b.Low, b.High)
				}
			}
		}
		if tasks > 0 {
			all[metric.Name] = Bounds{sum.Low / tasks, sum.High / tasks}
		}
	}
	return all
}
