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
func (s Reader) Mark(ctx context.Context, run string) (m Mark, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT r.xmin::text, j.unfinished, j.running, `+spentSQL+` FROM runs r, LATERAL (
			SELECT count(*) AS unfinished, count(*) FILTER (WHERE `+isRunning+`) AS running
			FROM jobs j WHERE run = $1 AND state <> 'done') j
		WHERE r.id = $1`, run).Scan(&m.Version, &m.Unfinished, &m.Running, &m.Spent)
	return m, err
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
func (s Reader) Running(ctx context.Context, run string) ([]RunningJob, error) {
	return list[RunningJob](ctx, s.pool, `
		SELECT j.id, (SELECT id FROM tasks WHERE run = $1 AND n = j.task), j.step, j.arm, j.worker, j.rollout,
		       coalesce((SELECT agent FROM toolsets WHERE run = $1 AND digest = j.toolset), false), now() - j.at,
		       now() - greatest(j.at, (SELECT at FROM checkpoints WHERE job = j.id))
		FROM jobs j WHERE j.run = $1 AND `+isRunning+` ORDER BY 9 DESC, j.id`, run)
}

// Pace is how many jobs ended between the start of the first of them and the end of the last.
type Pace struct {
	Jobs        int
	First, Last time.Time
}

// TimeFor estimates how long more jobs will take. It is 0 if none has ended, or if by the estimate all should have ended by now.
func (p Pace) TimeFor(jobs int, now time.Time) time.Duration {
	if p.Jobs == 0 {
		return 0
	}
	left := p.Last.Sub(p.First) / time.Duration(p.Jobs) * time.Duration(jobs)
	if now.Sub(p.Last) > left {
		return 0
	}
	return left
}

// Pace covers the jobs that workers finished in the last hour, or since the run was last continued. Its times are on this machine's clock.
func (s Reader) Pace(ctx context.Context, run string) (p Pace, err error) {
	var first, last time.Duration
	err = s.pool.QueryRow(ctx, `
		WITH since AS (SELECT greatest(resumed_at, now() - interval '1 hour') AS at FROM runs WHERE id = $1)
		SELECT count(*), now() - greatest(min(a.ended_at - a.elapsed_ms * interval '1 ms'), (SELECT at FROM since)),
		       coalesce(now() - max(a.ended_at), '0')
		FROM jobs j JOIN attempts a ON a.job = j.id AND a.fence = j.reported
		WHERE j.run = $1 AND j.state = 'done' AND j.at > (SELECT at FROM since)`, run).Scan(&p.Jobs, &first, &last)
	p.First, p.Last = time.Now().Add(-first), time.Now().Add(-last)
	return p, err
}

// Sighting is when a worker's last attempt at a run's jobs ended, or was taken from it.
type Sighting struct {
	Worker string
	At     time.Time
}

// Sightings covers the workers that have had a run's jobs since it was last continued, the latest first.
func (s Reader) Sightings(ctx context.Context, run string) ([]Sighting, error) {
	return list[Sighting](ctx, s.pool, `
		SELECT worker, max(at) FROM (
			SELECT a.worker, a.ended_at AS at FROM jobs j JOIN attempts a ON a.job = j.id WHERE j.run = $1
			UNION ALL SELECT w.id, w.renewed_at FROM jobs j JOIN workers w ON w.id = j.worker WHERE j.run = $1 AND j.state = 'running') seen
		WHERE at > (SELECT resumed_at FROM runs WHERE id = $1) GROUP BY 1 ORDER BY 2 DESC`, run)
}

// Artifacts returns the blobs that a job's attempts and its checkpoint name, or those of the job that it reuses.
func (s Reader) Artifacts(ctx context.Context, job int64) ([]string, error) {
	checkpoint, err := CheckpointStore(s).LatestCheckpoint(ctx, job)
	if err != nil {
		return nil, err
	}
	blobs := slices.Collect(maps.Values(checkpoint.GetArtifacts()))
	err = eachMessage(ctx, s.pool, func(o *proto.Outcome) { blobs = slices.AppendSeq(blobs, maps.Values(o.Artifacts)) }, `
		SELECT data FROM outcomes WHERE job = $1 UNION ALL
		SELECT outcome FROM attempts WHERE job = coalesce((SELECT source FROM outcomes WHERE job = $1), $1)`, job)
	return blobs, err
}

// Effort is what the jobs of one suite, step and arm took on average, with all their attempts.
type Effort struct {
	Suite     int
	Step, Arm string
	Jobs      int
	MS, USD   float64
}

// Efforts covers a run's scored and lost jobs. A reused one counts with what it took at first.
func (s Reader) Efforts(ctx context.Context, run string) ([]Effort, error) {
	// Planner: MATERIALIZED sums the costs once, and not for each job.
	return list[Effort](ctx, s.pool, `
		WITH costs AS MATERIALIZED (SELECT job, kept_usd AS usd FROM job_costs WHERE run = $1)
		SELECT j.suite, j.step, j.arm, count(*), avg(a.ms)::float8, avg(coalesce(c.usd, 0))
		FROM jobs j
		JOIN outcomes o ON o.job = j.id AND o.class <> 'skipped'
		JOIN LATERAL (SELECT sum(elapsed_ms) AS ms FROM attempts WHERE job = coalesce(o.source, j.id)) a ON a.ms IS NOT NULL
		LEFT JOIN costs c ON c.job = j.id
		WHERE j.run = $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, run)
}

// ArmStart is how far the jobs have come in which an arm answers with one toolset. Their gradings are left out.
type ArmStart struct {
	Suite        int
	Arm, Toolset string
	// Paid says that the jobs call the model, and Left that some have yet to end.
	Paid, Left bool
	// Started says that one has an answer, or has come as far as a request to the model.
	Started bool
	// Failure says why one was lost, or skipped for want of its tool.
	Failure string
}

// ArmStarts returns those of a run's suites that pay for a model.
func (s Reader) ArmStarts(ctx context.Context, run string) ([]ArmStart, error) {
	return list[ArmStart](ctx, s.pool, `
		SELECT j.suite, j.arm, j.toolset, bool_or(is_paid(j.scope)), bool_or(j.state NOT IN ('done', 'held')),
		       bool_or(o.class IS NOT DISTINCT FROM 'scored' OR EXISTS (SELECT FROM spend WHERE job = j.id)),
		       coalesce(min(o.detail) FILTER (WHERE o.class = 'lost' OR o.reason IN ($2, $3)), '')
		FROM jobs j LEFT JOIN outcomes o ON o.job = j.id
		WHERE j.run = $1 AND j.arm <> '' AND j.suite IN (SELECT suite FROM jobs j WHERE j.run = $1 AND is_paid(j.scope))
		  AND NOT EXISTS (SELECT FROM jobs need WHERE need.run = $1 AND need.task = j.task AND need.n = ANY (j.needs) AND need.arm <> '')
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, run, proto.ReasonToolAbsent, ReasonNoWorker)
}

// TaskTimes returns how long each task's longest job took in the newest finished run of a sweep.
func (s Reader) TaskTimes(ctx context.Context, sweep string) (map[string]time.Duration, error) {
	rows, err := list[struct {
		Task string
		MS   int64
	}](ctx, s.pool, `
		SELECT t.id, max(a.elapsed_ms)
		FROM jobs j
		JOIN tasks t ON t.run = j.run AND t.n = j.task
		JOIN outcomes o ON o.job = j.id
		JOIN attempts a ON a.job = coalesce(o.source, j.id) AND a.result = 'scored'
		WHERE j.run = (SELECT id FROM runs WHERE name = $1 AND state = 'done' ORDER BY created_at DESC LIMIT 1)
		GROUP BY t.id`, sweep)
	times := make(map[string]time.Duration, len(rows))
	for _, r := range rows {
		times[r.Task] = time.Duration(r.MS) * time.Millisecond
	}
	return times, err
}
