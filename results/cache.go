package results

import (
	"context"
	"encoding/json"
	"slices"

	"assay/internal/ledger"
)

// Cache copies a run's metrics and each rollout's scores into the ledger, for its SQL views.
func Cache(ctx context.Context, l *ledger.Ledger, run ledger.Run, card *Scorecard) error {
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
	add := func(task *ledger.Task, e evidence) error {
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
	}
	// The tasks with a model's rollouts wait until the snapshot has given its connection back, since their transcripts take another.
	var waiting []*ledger.Task
	e, err := loadEvidence(ctx, l, run.ID)
	if err != nil {
		return err
	}
	err = l.EachTask(ctx, run.ID, func(task *ledger.Task) error {
		if slices.ContainsFunc(card.Suites[task.Suite].Arms, func(a Arm) bool { return a.Driven != nil }) {
			waiting = append(waiting, task)
			return nil
		}
		return add(task, e)
	})
	if err != nil {
		return err
	}
	for _, task := range waiting {
		if err := e.read(ctx, l, task); err != nil {
			return err
		}
		if err := add(task, e); err != nil {
			return err
		}
	}
	return l.CacheScores(ctx, run.ID, metrics, scores)
}
