package results

import (
	"context"
	"encoding/json"

	"assay/internal/ledger"
)

// Cache copies a run's metrics and each rollout's scores into the ledger, for its SQL views.
func Cache(ctx context.Context, l *ledger.Ledger, run ledger.Run, card *Scorecard) error {
	plan, err := l.Plan(ctx, run.ID)
	if err != nil {
		return err
	}
	var metrics []ledger.CachedMetrics
	for _, s := range card.Suites {
		for _, a := range s.Arms {
			metrics = append(metrics, ledger.CachedMetrics{Suite: s.Name, Arm: a.Arm, Metrics: a.Metrics})
		}
		for _, d := range s.Differences {
			metrics = append(metrics, ledger.CachedMetrics{Suite: s.Name, Arm: d.Arm, Baseline: d.Baseline, Metrics: d.Metrics})
		}
	}
	// A scorecard keeps no single rollout's scores, since a run may have a million, so they are computed again.
	var scores []ledger.CachedScores
	err = eachTask(ctx, l, run, plan, func(task *ledger.Task, e evidence) error {
		for _, r := range Rollouts(run, task) {
			if r.Status != statusScored {
				continue
			}
			if own := card.Suites[task.Suite].Scorer.Score(e.of(r)); len(own) > 0 {
				data, err := json.Marshal(own)
				if err != nil {
					return err
				}
				scores = append(scores, ledger.CachedScores{Job: r.Job.ID, Scores: data})
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return l.CacheScores(ctx, run.ID, metrics, scores)
}
