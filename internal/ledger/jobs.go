package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// JobStore moves jobs through their states, from admission to their outcomes.
type JobStore struct{ pools }

const (
	// aloneAfter is how many workers may die with a job before it gets one to itself, to see whether it is the cause.
	aloneAfter = "2"
	// maxDeaths is how many may die with it before it is stopped. The last must have run nothing else.
	maxDeaths = 4
)

// Candidate is a job that is ready to start.
type Candidate struct {
	ID      int64
	Toolset string
	Repo    string
	// LostOn are the workers that have lost an attempt at it.
	LostOn []string
	// Alone says that it must have a worker to itself.
	Alone bool
}

// Ready returns a run's first ready jobs among the toolsets, in the order planned, from a job on.
func (s JobStore) Ready(ctx context.Context, run string, toolsets []string, from int64, limit int) ([]Candidate, error) {
	return list[Candidate](ctx, s.pool, `
		SELECT first.id, first.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = first.task),
		       first.lost_on, first.deaths >= `+aloneAfter+` FROM (
			SELECT j.* FROM unnest($2::text[]) AS wanted, LATERAL (
				SELECT id, toolset, task, lost_on, deaths FROM jobs
				WHERE run = $1 AND state = 'ready' AND toolset = wanted AND id >= $4 AND at <= now()
				ORDER BY id LIMIT $3) j
			ORDER BY j.id LIMIT $3) first
		ORDER BY first.id`, run, toolsets, limit, from)
}

// Begun is [JobStore.Ready] for the jobs that have a checkpoint to continue from, as [CheckpointStore.Checkpoint] finds it.
func (s JobStore) Begun(ctx context.Context, run string, toolsets []string, limit int) ([]Candidate, error) {
	return list[Candidate](ctx, s.pool, `
		SELECT j.id, j.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = j.task), j.lost_on, j.deaths >= `+aloneAfter+`
		FROM jobs j WHERE j.run = $1 AND j.state = 'ready' AND j.toolset = ANY ($2) AND j.at <= now()
		  AND EXISTS (SELECT FROM checkpoints w WHERE `+continuesFrom+`)
		ORDER BY j.id LIMIT $3`, run, toolsets, limit)
}

// Assignment addresses a job to a worker.
type Assignment struct {
	Job      int64
	Worker   string
	Dispatch int32
}

// Assign queues ready jobs for their workers, and returns those to publish, in order. One whose key has got an outcome
// while it stood in line goes back to be admitted, and so reuses that. One that another run is paying for waits.
func (s JobStore) Assign(ctx context.Context, as []Assignment) (queued []Assignment, err error) {
	ids := column(as, func(a Assignment) int64 { return a.Job })
	var b pgx.Batch // one transaction, in which each statement sees what was committed before it
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ':assign paid jobs', 0))
		WHERE EXISTS (SELECT FROM jobs j WHERE j.id = ANY ($1::bigint[]) AND is_paid(j.scope))`, ids)
	params := jobsql.AssignJobsParams{IDs: ids, Workers: column(as, func(a Assignment) string { return a.Worker })}
	queue(&b, transitions.AssignJobs, params).Query(func(rows pgx.Rows) (err error) {
		queued, err = pgx.CollectRows(rows, pgx.RowToStructByName[Assignment])
		return err
	})
	err = s.pool.SendBatch(ctx, &b).Close()
	return queued, err
}

// Requeue makes ready again the jobs that were published this long ago and never claimed:
// the stream was wiped, the publish failed, or the worker is busy or gone.
func (s JobStore) Requeue(ctx context.Context, pool string, after time.Duration) error {
	return transitions.RequeueJobs(ctx, s.pool, jobsql.RequeueJobsParams{Pool: pool, After: after})
}

// NoteWait records that a running attempt has waited for some time.
func (s JobStore) NoteWait(ctx context.Context, job *proto.Job, lasted time.Duration, cause string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO waits (job, run, since, cause) VALUES ($1, $2, now() - $3::interval, $4)
		ON CONFLICT (job) DO UPDATE SET since = excluded.since, cause = excluded.cause, at = now()`,
		job.Id, job.Run, lasted, proto.Text(cause))
	return err
}
