package results

import (
	"context"
	"encoding/json"

	"assay/internal/ledger"
)

// Cache copies a run's metrics and each rollout's result and scores into the ledger, for its SQL views.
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
	scores := map[int64][]byte{}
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
				scores[r.Job.ID] = data
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	var rollouts []ledger.CachedScores
	for r := range card.RolloutRows() {
		own, scored := scores[r.Job]
		if !scored {
			own = []byte("{}")
		}
		rollouts = append(rollouts, ledger.CachedScores{Job: r.Job, Scores: own, Verdict: r.Verdict, Reason: r.Reason, Detail: r.Detail,
			Score: r.Score, USD: r.USD, Turns: r.Turns, ElapsedMS: r.ElapsedMS, Tools: r.Tools})
	}
	return l.CacheScores(ctx, run.ID, metrics, rollouts)
}
