package ledger

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/s2"
)

// ScoreCache keeps the scores that the SQL views show.
type ScoreCache struct{ pools }

// CachedMetrics are an arm's metrics, or its differences from a baseline arm, as a scorecard's JSON has them.
type CachedMetrics struct {
	Suite, Arm, Baseline string
	Metrics              any
}

// CachedScores are the columns of a rollout's row in report.rollouts.
type CachedScores struct {
	Job int64

	Verdict, Reason, Detail      string
	Score, USD, Turns, ElapsedMS *float64
	Tools                        []string
}

// ScoreBatch gathers rollouts for [ScoreCache.CacheScores]. It keeps them compressed, since a run may have a million:
// each as a line of JSON, and its scores as another.
type ScoreBatch struct {
	packed  bytes.Buffer
	packer  *s2.Writer
	encoder *json.Encoder
}

// NewScoreBatch returns an empty batch.
func NewScoreBatch() *ScoreBatch {
	b := new(ScoreBatch)
	b.packer = s2.NewWriter(&b.packed, s2.WriterConcurrency(1))
	b.encoder = json.NewEncoder(b.packer)
	return b
}

// Add adds a rollout with its scores, if it has any.
func (b *ScoreBatch) Add(r CachedScores, scores map[string]float64) error {
	if scores == nil {
		scores = map[string]float64{}
	}
	return errors.Join(b.encoder.Encode(r), b.encoder.Encode(scores))
}

// rows returns the rows of cached_scores.
func (b *ScoreBatch) rows(run string) pgx.CopyFromSource {
	lines := bufio.NewReader(s2.NewReader(bytes.NewReader(b.packed.Bytes())))
	return pgx.CopyFromFunc(func() ([]any, error) {
		columns, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		var r CachedScores
		scores, errScores := lines.ReadBytes('\n')
		err = cmp.Or(err, errScores, json.Unmarshal(columns, &r))
		return []any{run, r.Job, scores, r.Verdict, r.Reason, r.Detail, r.Score, r.USD, r.Turns, r.ElapsedMS, r.Tools}, err
	})
}

// CacheScores replaces what the SQL views show of a run's metrics and scores. Nothing in Assay reads them back.
func (s ScoreCache) CacheScores(ctx context.Context, run string, metrics []CachedMetrics, scores *ScoreBatch) error {
	if err := scores.packer.Close(); err != nil {
		return err
	}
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
			scores.rows(run))
		return err
	})
}
