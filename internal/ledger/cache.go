package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// ScoreCache keeps the scores that the SQL views show.
type ScoreCache struct{ pools }

// CachedMetrics are an arm's metrics, or its differences from a baseline arm, as a scorecard's JSON has them.
type CachedMetrics struct {
	Suite, Arm, Baseline string
	Metrics              any
}

// CachedScores are a rollout's scores, as a JSON object, and the other columns of its row in report.rollouts.
type CachedScores struct {
	Job    int64
	Scores []byte

	Verdict, Reason, Detail      string
	Score, USD, Turns, ElapsedMS *float64
	Tools                        []string
}

// CacheScores replaces what the SQL views show of a run's metrics and scores. Nothing in Assay reads them back.
func (s ScoreCache) CacheScores(ctx context.Context, run string, metrics []CachedMetrics, scores []CachedScores) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		var b pgx.Batch
		// Two writers take turns. A lock on the run's row would hold up the dispatcher too.
		b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ':cache:' || $1, 0))`, run)
		b.Queue(`DELETE FROM cached_metrics WHERE run = $1`, run)
		b.Queue(`DELETE FROM cached_scores WHERE run = $1`, run)
		for _, m := range metrics {
			b.Queue(`INSERT INTO cached_metrics VALUES ($1, $2, $3, $4, $5)`, run, m.Suite, m.Arm, m.Baseline, m.Metrics)
		}
		if err := tx.SendBatch(ctx, &b).Close(); err != nil {
			return err
		}
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"cached_scores"},
			[]string{"run", "job", "scores", "verdict", "reason", "detail", "score", "cost_usd", "turns", "elapsed_ms", "tools"},
			pgx.CopyFromSlice(len(scores), func(i int) ([]any, error) {
				r := scores[i]
				return []any{run, r.Job, r.Scores, r.Verdict, r.Reason, r.Detail, r.Score, r.USD, r.Turns, r.ElapsedMS, r.Tools}, nil
			}))
		return err
	})
}
