package ledger

import (
	"context"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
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
	if err := tx.SendBatch(ctx, &b).Close(); err != nil {
		return err
	}
	return addWork(ctx, tx, r.ID, r.Work)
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
		return addWork(ctx, tx, run, w)
	})
}

// copyRows is how many jobs are sent to Postgres at a time.
const copyRows = 10_000

func addWork(ctx context.Context, tx pgx.Tx, run string, w Work) error {
	var tasks [][]any
	var jobs []jobsql.AddJobsParams
	var b pgx.Batch // what must follow the rows
	type use struct{ toolset, step string }
	uses := map[use]bool{}
	flush := func() error {
		columns := []string{"run", "n", "suite", "id", "repo", "data"}
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"tasks"}, columns, pgx.CopyFromRows(tasks)); err != nil {
			return err
		}
		if _, err := transitions.AddJobs(ctx, tx, jobs); err != nil {
			return err
		}
		err := tx.SendBatch(ctx, &b).Close()
		tasks, jobs, b = tasks[:0], jobs[:0], pgx.Batch{}
		return err
	}
	for t := range w.Tasks {
		if t.Stored == 0 {
			tasks = append(tasks, []any{run, t.N, t.Suite, t.Task.Id, t.Task.Repo.GetName(), proto.Encode(t.Task)})
		}
		if why := t.Task.Skip; why != nil {
			queue(&b, transitions.SkipTask, jobsql.SkipTaskParams{Run: run, Task: int32(t.N), Reason: why.Reason, Detail: why.Detail})
		}
		if t.Held {
			queue(&b, transitions.HoldJobs, jobsql.HoldJobsParams{Run: run, Task: int32(t.N), First: int32(t.Stored)})
		}
		needed := map[int]bool{}
		for _, j := range t.Jobs {
			for _, n := range j.Needs {
				needed[n] = true
			}
		}
		// A stored job may yet end, or end again after a resume, and must then wake those that need it.
		if t.Stored > 0 && len(needed) > 0 {
			b.Queue(`UPDATE jobs SET needed = true WHERE run = $1 AND task = $2 AND n = ANY ($3) AND NOT needed`,
				run, t.N, slices.Collect(maps.Keys(needed)))
		}
		for i, j := range t.Jobs {
			stem, err := hex.DecodeString(j.Stem)
			if err != nil {
				return fmt.Errorf("stem of a job of %s: %w", t.Task.Id, err)
			}
			n := t.Stored + i
			uses[use{j.Toolset, j.Step}] = true
			jobs = append(jobs, jobsql.AddJobsParams{
				Run: run, Suite: int32(t.Suite), Task: int32(t.N), N: int32(n), Step: j.Step, Arm: j.Arm, Rollout: int32(j.Rollout),
				Needs: column(j.Needs, func(n int) int32 { return int32(n) }), ReadsNeeds: j.ReadsNeeds, Needed: needed[n],
				Toolset: j.Toolset, Stem: stem, Scope: j.Scope,
			})
		}
		if len(jobs) >= copyRows {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if w.State != "" {
		b.Queue(stopRun, run, w.State, w.Why.Reason, proto.Text(w.Why.Detail))
	}
	for digest, t := range w.Toolsets {
		b.Queue(`INSERT INTO toolsets (run, digest, spec, agent) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			run, digest, proto.Encode(t), t.Arm.GetAgent() != nil)
	}
	for u := range uses { // this program made the stems, so they have its versions
		b.Queue(`INSERT INTO steps VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			run, u.toolset, u.step, proto.OwnVersions.Of(u.step, w.Toolsets[u.toolset].GetArm().GetKind()))
	}
	return flush()
}

// Once calls submit, unless a submission with this key and identity has led to a run. It returns the run, and
// whether that is older than the submission. Submissions of one identity take turns.
func (s RunStore) Once(
	ctx context.Context, pool, identity, key string, submit func() (string, error),
) (run string, continued bool, err error) {
	conn, err := s.turns.Acquire(ctx)
	if err != nil {
		return "", false, err
	}
	defer func() {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
			_ = conn.Conn().Close(context.WithoutCancel(ctx)) // which frees the lock too
		}
		conn.Release()
	}()
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended(current_schema() || ':submit:' || $1, 0))`, identity); err != nil {
		return "", false, err
	}
	// The key is stored first. If the orchestrator dies before it has noted the run, that is the one which began since.
	err = conn.QueryRow(ctx, `
		INSERT INTO submissions AS s (key, identity) VALUES ($1, $2) ON CONFLICT (key, identity) DO UPDATE SET run = coalesce(s.run,
			(SELECT id FROM runs WHERE pool = $3 AND identity = $2 AND resumed_at >= s.at ORDER BY resumed_at LIMIT 1))
		RETURNING coalesce(run, '')`, key, identity, pool).Scan(&run)
	if err == nil && run == "" {
		run, err = submit()
	}
	if err == nil {
		err = conn.QueryRow(ctx, `UPDATE submissions SET run = $3 WHERE key = $1 AND identity = $2
			RETURNING at > (SELECT created_at FROM runs WHERE id = $3)`, key, identity, run).Scan(&continued)
	}
	return run, continued, err
}
