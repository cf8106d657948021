package results

import (
	"context"

	"assay/internal/ledger"
)

// Cache copies a run's metrics and each rollout's result and scores into the ledger, for its SQL views.
func Cache(ctx context.Context, l *ledger.Ledger, run ledger.Run, card *Scorecard) error {
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	var pace pacer
	defer pace.end()
	var metrics []ledger.CachedMetrics
	for _, s := range card.Suites {
		for _, a := range s.Arms {
			pace.add(a.Jobs.Planned) // the card is in memory already
			metrics = append(metrics, ledger.CachedMetrics{Suite: s.Name, Arm: a.Arm, Metrics: a.Metrics})
		}
		for _, d := range s.Differences {
			metrics = append(metrics, ledger.CachedMetrics{Suite: s.Name, Arm: d.Arm, Baseline: d.Baseline, Metrics: d.Metrics})
		}
	}
	// A scorecard keeps no single rollout's scores, since a run may have a million, so they are computed again.
	tables, err := tablesOf(run, plan)
	if err != nil {
		return err
	}
	rollouts := ledger.NewScoreBatch()
	err = eachTask(ctx, l, run, plan, func(task *ledger.Task, e evidence) error {
		t := tables[task.Suite]
		t.evidence = e
		for _, rollout := range Rollouts(run, task) {
			v := t.judge(task, rollout)
			r := v.Result()
			err := rollouts.Add(ledger.CachedScores{Job: v.Job, Verdict: r.Verdict, Reason: r.Reason, Detail: r.Detail,
				Score: r.Score, USD: r.USD, Turns: r.Turns, ElapsedMS: r.ElapsedMS, Tools: r.Tools}, v.scores)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return l.CacheScores(ctx, run.ID, metrics, rollouts)
}
