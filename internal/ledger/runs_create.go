package ledger

import (
	"context"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// Draft is a job that is not yet in the ledger.
type Draft struct {
	Step    string
	Arm     string
	Rollout int
	Toolset string // a digest
	// Needs are the positions, among the task's jobs, of those that must be scored first.
	Needs []int
	// ReadsNeeds hands the needs' outcomes to the worker and adds their digests to the key.
	ReadsNeeds bool
	// Stem hashes what decides the answer, apart from the tool's version and the needs.
	Stem  string
	Scope string
}

// TaskDraft is a task with jobs to add to it.
type TaskDraft struct {
	// N numbers the task within its run.
	N     int
	Suite int
	Task  *proto.Task
	// Stored is how many jobs the task has in the ledger. The task itself is stored with its first.
	Stored int
	Jobs   []Draft
	// Held keeps these jobs back until [RunStore.StoreLook] releases or skips them.
	Held bool
}

// Work is a set of jobs, in the order in which they should start.
type Work struct {
	Toolsets map[string]*proto.Toolset
	// Pins, by digest, are what toolsets are fixed to from the start. The dispatcher fixes the rest.
	Pins map[string]*proto.Probe
	// Tasks is a sequence, so that a million jobs are never in memory together.
	Tasks iter.Seq[TaskDraft]
	// State, if set, is the one in which the run is stopped as the work is stored, and Why the cause.
	State string
	Why   *proto.Skip
}

// NewRun is a run to create.
type NewRun struct {
	ID, Identity, Pool string
	// Plan is stored as it is, so its suites should not repeat the tasks of Work.
	Plan *proto.Plan
	// Open lists the suites that will get more jobs.
	Open []int
	Work Work
}

// CreateRun commits a run with all its jobs, or nothing.
func (s RunStore) CreateRun(ctx context.Context, r NewRun) error {
	return wrap("store the run", s.inTx(ctx, func(tx pgx.Tx) error { return createRun(ctx, tx, r) }))
}

func createRun(ctx context.Context, tx pgx.Tx, r NewRun) error {
	var b pgx.Batch
	b.Queue(`INSERT INTO runs (id, name, identity, pool, state, plan, priority, fresh, attempts, budget, budget_usd, rehearsal)
		VALUES ($1, $2, $3, $4, 'active', $5, $6, $7, $8, $9, $10, $11)`,
		r.ID, r.Plan.Name, r.Identity, r.Pool, proto.Encode(r.Plan), r.Plan.Priority, r.Plan.Fresh, r.Plan.Attempts,
		nonNil(proto.Encode(r.Plan.Budget)), r.Plan.Budget.GetUsd(), r.Plan.Rehearsal)
	for n, s := range r.Plan.Suites {
		b.Queue(`INSERT INTO suites VALUES ($1, $2, $3, $4, $5)`,
			r.ID, n, s.Name, nonNil(proto.Encode(s.Settings)), slices.Contains(r.Open, n))
	}
	return addWork(ctx, tx, &b, r.ID, r.Work)
}

// Grow adds work to an open suite, stores that suite as the plan given has it, and closes it unless more will come.
// The rest of the stored plan stays, since a user may have changed its budget meanwhile.
func (s RunStore) Grow(ctx context.Context, run string, suite int, plan *proto.Plan, w Work, more bool) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run); err != nil { // first, as everywhere
			return err
		}
		tag, err := tx.Exec(ctx, `UPDATE suites SET open = $3 WHERE run = $1 AND n = $2 AND open`, run, suite, more)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		if err := amend(ctx, tx, run, func(stored *proto.Plan) { stored.Suites[suite] = plan.Suites[suite] }); err != nil {
			return err
		}
		return addWork(ctx, tx, new(pgx.Batch), run, w)
	})
}

// Once calls submit, unless a submission with this key and identity has led to a run. It returns the run, and whether that is older
// than the submission. Submissions of one identity take turns. The ledger that submit gets is one transaction, which stores the key too.
//
// It calls visible as soon as others can see the run, and returns once the run is on disk. No job can start before that either,
// because a claim waits for its own commit to reach the disk, and with it all earlier ones.
func (s RunStore) Once(
	ctx context.Context, pool, identity, key string, submit func(*Ledger) (string, error), visible func(),
) (run string, continued bool, err error) {
	err = pgx.BeginTxFunc(ctx, s.turns, pgx.TxOptions{BeginQuery: `BEGIN; SET LOCAL synchronous_commit = off`}, func(tx pgx.Tx) error {
		var b pgx.Batch
		b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ':submit:' || $1, 0))`, identity)
		// An earlier release stored the key first. If it died before it had noted the run, that is the one which began since.
		b.Queue(`
			SELECT coalesce((SELECT coalesce(run,
				(SELECT id FROM runs WHERE pool = $3 AND identity = $2 AND resumed_at >= s.at ORDER BY resumed_at LIMIT 1))
			FROM submissions s WHERE key = $1 AND identity = $2), '')`, key, identity, pool,
		).QueryRow(func(row pgx.Row) error { return row.Scan(&run) })
		err := tx.SendBatch(ctx, &b).Close()
		if err == nil && run == "" {
			s.pool = tx
			run, err = submit(newLedger(s.pools))
		}
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO submissions (key, identity, run) VALUES ($1, $2, $3)
				ON CONFLICT (key, identity) DO UPDATE SET run = $3`, key, identity, run)
		}
		return err
	})
	if err != nil {
		return "", false, err
	}
	visible()
	// Writing the row again waits for the disk. It finds none if Postgres has crashed meanwhile.
	err = s.turns.QueryRow(ctx, `UPDATE submissions SET run = $3 WHERE key = $1 AND identity = $2 AND run = $3
		RETURNING at > (SELECT created_at FROM runs WHERE id = $3)`, key, identity, run).Scan(&continued)
	return run, continued, wrap("store the submission", err)
}
