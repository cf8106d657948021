package ledger

import (
	"context"
	"slices"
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

// hasTicket is true if job j is addressed to a worker. Planner: OFFSET 0 looks for the one ticket, where a join could read them all.
const hasTicket = `EXISTS (SELECT FROM tickets WHERE job = j.id OFFSET 0)`

// Ready returns a run's first ready jobs without a ticket among the toolsets, in the order planned, from a job on.
func (s JobStore) Ready(ctx context.Context, run string, toolsets []string, from int64, limit int) ([]Candidate, error) {
	// Planner: BETWEEN keeps the toolset in the order, which only jobs_unfinished then has. With =, statistics from a moment when all jobs
	// were in one state would have every job read in the order of the primary key.
	return list[Candidate](ctx, s.pool, `
		SELECT first.id, first.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = first.task),
		       first.lost_on, first.deaths >= `+aloneAfter+` FROM (
			SELECT j.* FROM unnest($2::text[]) AS wanted, LATERAL (
				SELECT id, toolset, task, lost_on, deaths FROM jobs j
				WHERE run = $1 AND state = 'ready' AND toolset BETWEEN wanted AND wanted AND id >= $4 AND at <= now() AND NOT `+hasTicket+`
				ORDER BY toolset, id LIMIT $3) j
			ORDER BY j.id LIMIT $3) first
		ORDER BY first.id`, run, toolsets, limit, from)
}

// Begun is [JobStore.Ready] for the jobs that have a checkpoint to continue from, as [CheckpointStore.Checkpoint] finds it.
func (s JobStore) Begun(ctx context.Context, run string, toolsets []string, limit int) ([]Candidate, error) {
	return list[Candidate](ctx, s.pool, `
		SELECT j.id, j.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = j.task), j.lost_on, j.deaths >= `+aloneAfter+`
		FROM jobs j WHERE j.run = $1 AND j.state = 'ready' AND j.toolset = ANY ($2) AND j.at <= now() AND NOT `+hasTicket+`
		  AND EXISTS (SELECT FROM checkpoints w WHERE `+continuesFrom+`)
		ORDER BY j.id LIMIT $3`, run, toolsets, limit)
}

// Assignment addresses a job to a worker.
type Assignment struct {
	Job    int64
	Worker string
}

// Assign gives ready jobs tickets for their workers, and returns those to publish, in order. One whose key has got an outcome
// while it stood in line goes back to be admitted, and so reuses that. One that another run is paying for waits.
func (s JobStore) Assign(ctx context.Context, as []Assignment) ([]Assignment, error) {
	ids := column(as, func(a Assignment) int64 { return a.Job })
	var b pgx.Batch // one transaction, in which each statement sees what was committed before it
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ':assign paid jobs', 0))
		WHERE EXISTS (SELECT FROM jobs j WHERE j.id = ANY ($1::bigint[]) AND is_paid(j.scope))`, ids)
	params := jobsql.AssignJobsParams{IDs: ids, Workers: column(as, func(a Assignment) string { return a.Worker })}
	ticketed, err := jobsReturned(ctx, s.pool, &b, transitions.AssignJobs, params)
	return slices.DeleteFunc(slices.Clone(as), func(a Assignment) bool { return !ticketed[a.Job] }), err
}

// Requeue drops the tickets that were published this long ago and never claimed, so that their jobs are sent again:
// the stream was wiped, the publish failed, or the worker is busy or gone. Those of a run that was removed go too.
func (s JobStore) Requeue(ctx context.Context, pool string, after time.Duration) error {
	// Planner: the test of the worker chooses the index in which used tickets take least room until Postgres vacuums.
	_, err := s.pool.Exec(ctx, `
		DELETE FROM tickets WHERE job = ANY (ARRAY (
			SELECT job FROM tickets t WHERE worker > '' AND at < now() - $2::interval
			AND coalesce((SELECT pool FROM runs WHERE id = t.run), $1) = $1 FOR UPDATE SKIP LOCKED))`, pool, after)
	return err
}

// NoteWait records that a running attempt has waited for some time.
func (s JobStore) NoteWait(ctx context.Context, job *proto.Job, lasted time.Duration, cause string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO waits (job, run, since, cause) VALUES ($1, $2, now() - $3::interval, $4)
		ON CONFLICT (job) DO UPDATE SET since = excluded.since, cause = excluded.cause, at = now()`,
		job.Id, job.Run, lasted, proto.Text(cause))
	return err
}
