package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// ReasonNeedFailed is why a job is skipped when a job that it needs was lost or skipped.
const ReasonNeedFailed = "need-failed"

// Toolset is one toolset of a run.
type Toolset struct {
	Digest string
	Spec   *proto.Toolset
	// Probe is what the run is fixed to; nil until a worker has the tool.
	Probe *proto.Probe
	// Unserved is how long ago a worker that can run it was last seen.
	Unserved time.Duration
	// Wanted says whether any of its jobs has yet to start.
	Wanted bool
	// Steps are those of its jobs.
	Steps []Step
}

// Toolsets returns a run's toolsets. It looks for one job in each unstarted state: given a plain EXISTS, Postgres reads them all.
func (l *Ledger) Toolsets(ctx context.Context, run string) ([]Toolset, error) {
	rows, err := list[struct {
		Digest, Pin string
		Spec, Probe []byte
		Unserved    time.Duration
		Wanted      bool
		Steps       []Step
	}](ctx, l.pool, `
		SELECT digest, pin, spec, probe, now() - served_at,
		       EXISTS (SELECT FROM unnest('{waiting,ready,new}'::text[]) unstarted, LATERAL (
		           SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND state = unstarted AND toolset = digest ORDER BY id LIMIT 1) first),
		       (SELECT jsonb_agg(s ORDER BY step, version) FROM steps s WHERE run = $1 AND toolset = digest)
		FROM toolsets WHERE run = $1 ORDER BY digest`, run)
	if err != nil {
		return nil, err
	}
	toolsets := make([]Toolset, len(rows))
	for i, r := range rows {
		t := Toolset{Digest: r.Digest, Unserved: r.Unserved, Wanted: r.Wanted, Steps: r.Steps}
		if t.Spec, err = proto.Decode[proto.Toolset](r.Spec); err != nil {
			return nil, err
		}
		if r.Pin != "" {
			if t.Probe, err = proto.Decode[proto.Probe](r.Probe); err != nil {
				return nil, err
			}
		}
		toolsets[i] = t
	}
	return toolsets, nil
}

const pinToolset = `
	UPDATE toolsets SET pin = $3, probe = $4, endpoint = $5, served_at = now()
	WHERE run = $1 AND digest = $2 AND pin IN ('', $3) AND endpoint IN ('', $5)`

// Pin fixes a toolset to what a worker found, unless it is fixed already, and notes that it is served.
func (l *Ledger) Pin(ctx context.Context, run, toolset string, p *proto.Probe) error {
	_, err := l.pool.Exec(ctx, pinToolset, run, toolset, p.Pin(), nonNil(proto.Encode(p)), p.Endpoint)
	return err
}

// SkipToolset skips the unstarted jobs of a toolset that no worker can run.
func (l *Ledger) SkipToolset(ctx context.Context, run, toolset string, why *proto.Skip) error {
	_, err := l.pool.Exec(ctx, skipJobs(`toolset = $4`), run, why.Reason, proto.Text(why.Detail), toolset)
	return err
}

// Admit takes a run's new jobs as far as they can go without a worker: to waiting for a need,
// skipped for a failed need, done with an earlier run's outcome, or ready. It reports whether any
// job moved, in which case another call may move more. Only the pool's leader may call it.
func (l *Ledger) Admit(ctx context.Context, run string) (moved bool, err error) {
	err = l.inTx(ctx, func(tx pgx.Tx) error {
		moved, err = admit(ctx, tx, run)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("admit jobs: %w", err)
	}
	return moved, nil
}

// Announce is the first and cheapest step of [Ledger.Admit]. It reports whether a job that others need has ended.
func (l *Ledger) Announce(ctx context.Context, run string) (bool, error) {
	var ended int
	err := l.pool.QueryRow(ctx, announceSQL, run).Scan(&ended)
	return ended > 0, err
}

func admit(ctx context.Context, tx pgx.Tx, run string) (bool, error) {
	var b pgx.Batch
	// Each statement ends in a count of what it moved.
	b.Queue(announceSQL, run)
	b.Queue(checkNeedsSQL, run)
	b.Queue(keyJobsSQL, run)
	results := tx.SendBatch(ctx, &b)
	moved := false
	for range b.Len() {
		var n int
		if err := results.QueryRow().Scan(&n); err != nil {
			_ = results.Close()
			return false, err
		}
		moved = moved || n > 0
	}
	return moved, results.Close()
}

// announceSQL wakes the jobs that wait for one that is now done, and those that were skipped for one whose answer came late.
var announceSQL = `
	WITH done AS (
		UPDATE jobs SET announced = true
		WHERE run = $1 AND state = 'done' AND needed AND NOT announced RETURNING task, n, late),
	needing AS (
		SELECT w.id, w.state, d.late FROM done d, LATERAL (
			SELECT id, state, needs FROM jobs WHERE run = $1 AND task = d.task OFFSET 0) w
		WHERE d.n = ANY (w.needs)),
	woken AS (UPDATE jobs SET state = 'new' WHERE id = ANY (ARRAY (SELECT id FROM needing WHERE state = 'waiting'))),
	unskipped AS (
		DELETE FROM outcomes WHERE job = ANY (ARRAY (SELECT id FROM needing WHERE late))
		AND class = 'skipped' AND reason NOT IN (` + plannedSkips + `) RETURNING job),
	revived AS (UPDATE jobs SET state = 'new', announced = false, late = true WHERE id = ANY (ARRAY (SELECT job FROM unskipped)))
	SELECT count(*) FROM done`

// checkNeedsSQL skips the new jobs with a failed need, and parks those with an unfinished one.
// A skipped need passes its own reason on, so that the first cause is what the user reads.
const checkNeedsSQL = `
	WITH stuck AS (
		SELECT j.id, need.* FROM jobs j, LATERAL (
			SELECT o.class IS NOT NULL AS failed,
			       CASE WHEN o.blocks_reason <> '' THEN o.blocks_reason
			            WHEN o.class = 'skipped' THEN o.reason
			            ELSE '` + ReasonNeedFailed + `' END AS reason,
			       CASE WHEN o.blocks_reason <> '' THEN o.blocks_detail
			            WHEN o.class = 'skipped' THEN o.detail
			            ELSE format('its %s job %s was lost: %s', d.step, d.id, o.reason) END AS detail
			FROM jobs d LEFT JOIN outcomes o ON o.job = d.id
			WHERE d.run = $1 AND d.task = j.task AND d.n = ANY (j.needs)
			  AND (o.class IS DISTINCT FROM 'scored' OR o.blocks_reason <> '')
			ORDER BY failed DESC, d.n LIMIT 1) need
		WHERE j.run = $1 AND j.state = 'new' AND j.needs <> '{}'),
	parked AS (UPDATE jobs SET state = 'waiting' WHERE id = ANY (ARRAY (SELECT id FROM stuck WHERE NOT failed))),
	skipped AS (UPDATE jobs SET state = 'done' WHERE id = ANY (ARRAY (SELECT id FROM stuck WHERE failed))),
	recorded AS (INSERT INTO outcomes (job, class, reason, detail) SELECT id, 'skipped', reason, detail FROM stuck WHERE failed)
	SELECT count(*) FROM stuck`

// keyJobsSQL gives a batch of new jobs their keys, and with them an earlier outcome or a place in line.
// It checks the needs again, because a resume may add new jobs between the two statements.
// A need that gives no digest is identified by its whole outcome, so that two answers never share a key.
const keyJobsSQL = `
	WITH keyed AS MATERIALIZED (
		SELECT j.id, j.run, j.toolset, j.scope, sha256(j.stem || convert_to(t.pin || CASE WHEN j.reads_needs THEN (
			SELECT coalesce(string_agg(coalesce(nullif(o.digest, ''), encode(sha256(o.data), 'hex')), ',' ORDER BY d.n), '')
			FROM jobs d JOIN outcomes o ON o.job = d.id
			WHERE d.run = $1 AND d.task = j.task AND d.n = ANY (j.needs)) ELSE '' END, 'UTF8')) AS key
		FROM toolsets t, LATERAL (
			SELECT * FROM jobs j WHERE j.run = $1 AND j.state = 'new' AND j.toolset = t.digest
			AND (j.needs = '{}' OR cardinality(j.needs) = (
				SELECT count(*) FROM jobs d JOIN outcomes o ON o.job = d.id
				WHERE d.run = $1 AND d.task = j.task AND d.n = ANY (j.needs) AND o.class = 'scored' AND o.blocks_reason = ''))
			ORDER BY j.id LIMIT 5000) j
		WHERE t.run = $1 AND t.pin <> ''),
	found AS MATERIALIZED (SELECT j.id, j.key, ` + reusableOutcome + ` AS source FROM keyed j),
	reused AS (
		INSERT INTO outcomes (job, class, reason, detail, blocks_reason, blocks_detail, digest, data, source)
		SELECT f.id, o.class, o.reason, o.detail, o.blocks_reason, o.blocks_detail, o.digest, o.data, o.job
		FROM found f JOIN outcomes o ON o.job = f.source),
	moved AS (
		UPDATE jobs j SET key = f.key, state = CASE WHEN f.source IS NULL THEN 'ready' ELSE 'done' END
		FROM found f WHERE j.id = f.id AND j.state || '' = 'new')
	SELECT count(*) FROM keyed`
