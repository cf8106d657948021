package ledger

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/proto"
)

// Collector removes old runs, and the blobs that nothing needs.
type Collector struct{ pools }

// SafeGrace is the shortest grace that a collection may have beside running work.
const SafeGrace = time.Hour

// Collection says what [Collector.Collect] removes.
type Collection struct {
	// OlderThan is how long ago a run must have ended to be old.
	OlderThan time.Duration `json:"older_than_ns"`
	// Grace spares the blobs that were stored this recently: their run, outcome or checkpoint may be about to be committed.
	Grace time.Duration `json:"grace_ns"`
	// Runs removes old runs whole.
	Runs   bool `json:"runs"`
	DryRun bool `json:"dry_run"`
}

// Collected is what a collection removed, or would remove.
type Collected struct {
	DryRun bool `json:"dry_run"`
	// Runs were removed, and Kept are the old ones that could not be.
	Runs        []OldRun `json:"runs"`
	Kept        []OldRun `json:"kept_runs"`
	Checkpoints int      `json:"checkpoints"`
	Blobs       int      `json:"blobs"`
	// Bytes is the blobs' size as stored.
	Bytes int64 `json:"bytes"`
	// Recent counts the blobs that only the grace spared.
	Recent int `json:"recent_blobs"`
}

// Collect removes the blobs that nothing needs any more. It is safe beside running work, because a new reference
// to a blob is either copied from a row that the collection saw, or follows a [BlobStore.PutBlob] or a look-up, which start its grace anew.
func (s Collector) Collect(ctx context.Context, now time.Time, c Collection) (Collected, error) {
	done := Collected{DryRun: c.DryRun, Runs: []OldRun{}, Kept: []OldRun{}}
	if err := s.checkCollection(ctx, c); err != nil {
		return done, err
	}
	ended, used := now.Add(-c.OlderThan), now.Add(-c.Grace)
	if c.Runs {
		if err := s.removeRuns(ctx, ended, &done); err != nil {
			return done, fmt.Errorf("remove old runs: %w", err)
		}
	}
	gone := column(done.Runs, func(r OldRun) string { return r.ID })
	// The row stays, since a rollout's cost is found through it.
	clearing := `WITH cleared AS (UPDATE checkpoints c SET key = '', data = '' WHERE ` + superseded + ` RETURNING job)
		SELECT count(*) FROM cleared c`
	if c.DryRun {
		clearing = `SELECT count(*) FROM (SELECT job FROM checkpoints c WHERE ` + superseded + `) c`
	}
	if err := s.pool.QueryRow(ctx, clearing+` JOIN jobs j ON j.id = c.job WHERE j.run <> ALL ($1)`, gone).Scan(&done.Checkpoints); err != nil {
		return done, fmt.Errorf("clear superseded checkpoints: %w", err)
	}
	var unused unreferenced
	err := pgx.BeginTxFunc(ctx, s.shared, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) (err error) {
		unused, err = findUnreferenced(ctx, tx, ended, gone)
		return err
	})
	if err != nil {
		return done, fmt.Errorf("find the blobs in use: %w", err)
	}
	// Locking checks the time again, after any writer that came between.
	removal := `WITH gone AS (DELETE FROM blobs
		WHERE id IN (SELECT id FROM blobs WHERE id = ANY ($1) AND used_at < $2 FOR UPDATE SKIP LOCKED) RETURNING id)`
	if c.DryRun {
		removal = `WITH gone AS (SELECT id FROM blobs WHERE id = ANY ($1) AND used_at < $2)`
	}
	for batch := range slices.Chunk(slices.Collect(maps.Keys(unused)), 500) {
		var blobs int
		var size int64
		err := s.pool.QueryRow(ctx, removal+`
			SELECT count(*), coalesce(sum((SELECT sum(length(data)) FROM blob_chunks WHERE blob = gone.id)), 0) FROM gone`,
			batch, used).Scan(&blobs, &size)
		if err != nil {
			return done, fmt.Errorf("remove blobs: %w", err)
		}
		done.Blobs, done.Bytes, done.Recent = done.Blobs+blobs, done.Bytes+size, done.Recent+len(batch)-blobs
	}
	return done, nil
}

func (s Collector) checkCollection(ctx context.Context, c Collection) error {
	if c.OlderThan < 0 || c.Grace < 0 {
		return fault.Inputf("--older-than and --grace cannot be negative")
	}
	if c.Grace >= SafeGrace || c.DryRun {
		return nil
	}
	busy, err := values[string](ctx, s.pool, `
		SELECT format('worker %s is running on %s, for a command or the fleet', id, host) FROM workers WHERE lease_until > now() UNION ALL
		SELECT format('run %s has a job whose worker stopped without reporting, until the run is resumed', run)
		FROM jobs WHERE state = 'running' ORDER BY 1 DESC LIMIT 1`)
	if len(busy) > 0 {
		return fault.Inputf("a --grace under 1h could remove what a worker has just stored, and %s; leave --grace out", busy[0])
	}
	return err
}

// superseded is true for a checkpoint c from which nothing will continue: its rollout was scored, in its own job
// or in one that took it over. A run that reuses no paid work may yet be resumed from its own.
const superseded = `c.data <> '' AND EXISTS (
	SELECT FROM jobs j JOIN runs r ON r.id = j.run WHERE j.id = c.job AND r.state IN ('done', 'cancelled') AND (
		EXISTS (SELECT FROM outcomes o WHERE o.job = c.job AND o.class = 'scored') OR
		(SELECT job FROM reusable_outcome(j.id, j.key, j.scope, j.run, j.toolset)) IS NOT NULL))`

// unreferenced are the blobs for which no use has been found so far.
type unreferenced map[string]bool

// markUsed takes out every blob that an encoded message names, in whichever field. It looks for strings of 64 bytes,
// not for fields, so that a field which is added later, even by a newer assay, cannot be forgotten.
func (u unreferenced) markUsed(message []byte) error {
	const length = 64
	for {
		at := bytes.IndexByte(message, length)
		message = message[at+1:]
		if at < 0 || len(message) < length {
			return nil
		}
		delete(u, string(message[:length]))
	}
}

// markUsedByOldRun is markUsed for an outcome of an old run, whose logs and raw output may go.
func (u unreferenced) markUsedByOldRun(message []byte) error {
	outcome, err := proto.Decode[proto.Outcome](message)
	if err != nil {
		return err
	}
	maps.DeleteFunc(outcome.Artifacts, func(name, _ string) bool { return proto.IsRawOutput(name) })
	return u.markUsed(proto.Encode(outcome))
}

// findUnreferenced returns the blobs that nothing needs once the runs that are gone are left out.
func findUnreferenced(ctx context.Context, tx pgx.Tx, ended time.Time, gone []string) (unreferenced, error) {
	u := unreferenced{}
	if err := eachValue(ctx, tx, func(id []byte) error { u[string(id)] = true; return nil }, `SELECT id FROM blobs`); err != nil {
		return nil, err
	}
	err := eachValue(ctx, tx, u.markUsed, `
		SELECT plan FROM schedules UNION ALL
		SELECT data FROM checkpoints c WHERE NOT (`+superseded+`) AND NOT EXISTS (SELECT FROM jobs WHERE id = c.job AND run = ANY ($1))`, gone)
	if err != nil {
		return nil, err
	}
	runs, err := list[struct {
		ID  string
		Old bool
	}](ctx, tx, `SELECT id, `+isOld+` AND NOT EXISTS (SELECT FROM baselines WHERE run = r.id) FROM runs r WHERE id <> ALL ($2)`, ended, gone)
	if err != nil {
		return nil, err
	}
	const outcomes = `SELECT data FROM outcomes WHERE job IN (SELECT id FROM jobs WHERE run = $1)`
	for _, run := range runs {
		err := eachValue(ctx, tx, u.markUsed, `
			SELECT plan FROM runs WHERE id = $1 UNION ALL SELECT settings FROM suites WHERE run = $1 UNION ALL
			SELECT data FROM tasks WHERE run = $1 UNION ALL SELECT spec FROM toolsets WHERE run = $1`, run.ID)
		if err == nil && run.Old {
			err = eachValue(ctx, tx, u.markUsedByOldRun, outcomes+` AND class = 'scored'`, run.ID)
		} else if err == nil {
			err = eachValue(ctx, tx, u.markUsed, outcomes+` UNION ALL SELECT outcome FROM attempts WHERE job IN (`+origins+`)`, run.ID)
		}
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", run.ID, err)
		}
	}
	return u, nil
}
