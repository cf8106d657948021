package ledger

import (
	"context"
	"maps"
	"slices"
	"time"

	"assay/proto"
)

// Mark tells, for far less than reading a run costs, whether it has changed.
type Mark struct {
	// Version changes whenever the run is stopped, continued, grown or finished. Between those, Unfinished only falls.
	Version             string
	Unfinished, Running int
	Spent               float64
}

// Mark returns a run's mark.
func (l *Ledger) Mark(ctx context.Context, run string) (m Mark, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT r.xmin::text, j.unfinished, j.running, `+spentSQL+` FROM runs r, LATERAL (
			SELECT count(*) AS unfinished, count(*) FILTER (WHERE state = 'running') AS running
			FROM jobs WHERE run = $1 AND state <> 'done') j
		WHERE r.id = $1`, run).Scan(&m.Version, &m.Unfinished, &m.Running, &m.Spent)
	return m, err
}

// RunsBefore returns, newest first, the runs that are older than the one with this id, if it is given,
// and that belong to the sweep with this name, if it is given.
func (l *Ledger) RunsBefore(ctx context.Context, id, sweep string, limit int) ([]Run, error) {
	return list[Run](ctx, l.pool, selectRuns+`WHERE ($1 = '' OR created_at < (SELECT created_at FROM runs WHERE id = $1))
		AND ($2 = '' OR name = $2) ORDER BY created_at DESC LIMIT $3`, id, sweep, limit)
}

// RunningJob is a job that a worker is on.
type RunningJob struct {
	ID                      int64
	Task, Step, Arm, Worker string
	Rollout                 int
	// Driven says that a model drives it, so that it should leave a checkpoint after each turn.
	Driven bool
	// Elapsed is the age of the attempt, and Quiet that of its last checkpoint, or its own if it has made none.
	Elapsed, Quiet time.Duration
}

// Running returns a run's running jobs, the quietest first.
func (l *Ledger) Running(ctx context.Context, run string) ([]RunningJob, error) {
	return list[RunningJob](ctx, l.pool, `
		SELECT j.id, (SELECT id FROM tasks WHERE run = $1 AND n = j.task), j.step, j.arm, j.worker, j.rollout,
		       coalesce((SELECT agent FROM toolsets WHERE run = $1 AND digest = j.toolset), false), now() - j.at,
		       now() - greatest(j.at, (SELECT at FROM checkpoints WHERE job = j.id))
		FROM jobs j WHERE j.run = $1 AND j.state = 'running' ORDER BY 9 DESC, j.id`, run)
}

// Pace returns the mean time between the jobs that workers finished in the last hour, or since the
// run was last continued. It is 0 if there are none.
func (l *Ledger) Pace(ctx context.Context, run string) (pace time.Duration, err error) {
	err = l.pool.QueryRow(ctx, `
		WITH since AS (SELECT greatest(resumed_at, now() - interval '1 hour') AS at FROM runs WHERE id = $1)
		SELECT coalesce((now() - (SELECT at FROM since)) / nullif(count(*), 0), '0') FROM jobs
		WHERE run = $1 AND state = 'done' AND reported > 0 AND at > (SELECT at FROM since)`, run).Scan(&pace)
	return pace, err
}

// Artifacts returns the blobs that a job's attempts and its checkpoint name, or those of the job that it reuses.
func (l *Ledger) Artifacts(ctx context.Context, job int64) ([]string, error) {
	checkpoint, err := l.LatestCheckpoint(ctx, job)
	if err != nil {
		return nil, err
	}
	blobs := slices.Collect(maps.Values(checkpoint.GetArtifacts()))
	rows, err := list[struct{ Outcome []byte }](ctx, l.pool, `
		SELECT data FROM outcomes WHERE job = $1 UNION ALL
		SELECT outcome FROM attempts WHERE job = coalesce((SELECT source FROM outcomes WHERE job = $1), $1)`, job)
	for _, row := range rows {
		outcome, err := proto.Decode[proto.Outcome](row.Outcome)
		if err != nil {
			return nil, err
		}
		blobs = slices.AppendSeq(blobs, maps.Values(outcome.Artifacts))
	}
	return blobs, err
}
