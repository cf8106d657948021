package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// Reader reads a run's jobs, outcomes and progress. It changes nothing.
type Reader struct{ pools }

// Count is how many jobs of a suite, step and arm stand the same way.
type Count struct {
	Suite string `json:"suite"`
	Step  string `json:"step"`
	Arm   string `json:"arm"`
	// Status is "pending", "running" or a class.
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	Reused bool   `json:"reused,omitempty"`
	Jobs   int    `json:"jobs"`
	// Detail is that of one of the jobs.
	Detail string `json:"detail,omitempty"`
}

// The statuses of a job that has no outcome yet.
const (
	StatusPending = "pending"
	StatusRunning = "running"
)

// ReasonNoWorker is why a job that no worker can take is pending, or was skipped when none was running.
const ReasonNoWorker = "no-worker"

// isRunning is true for a job j that a live worker has claimed. A dead worker's jobs are pending, also before they are reclaimed.
const isRunning = `j.state = 'running' AND EXISTS (SELECT FROM workers w WHERE w.id = j.worker AND w.lease_until > now())`

// Counts accounts for every job of a run.
func (s Reader) Counts(ctx context.Context, run string) ([]Count, error) {
	return counts(ctx, s.pool, run)
}

func counts(ctx context.Context, db querier, run string) ([]Count, error) {
	// Planner: MATERIALIZED reads the toolsets once, and not for each job.
	return list[Count](ctx, db, `
		WITH unserved AS MATERIALIZED (
			SELECT digest, unserved AS cause FROM toolsets WHERE run = $1 AND unserved <> '' AND (SELECT state FROM runs WHERE id = $1) = 'active')
		SELECT (SELECT name FROM suites WHERE run = $1 AND n = j.suite), j.step, j.arm,
		       coalesce(o.class, CASE WHEN `+isRunning+` THEN 'running' ELSE 'pending' END),
		       CASE WHEN o.class <> 'scored' THEN o.reason WHEN u.cause <> '' THEN '`+ReasonNoWorker+`' ELSE '' END,
		       o.source IS NOT NULL, count(*),
		       coalesce(min(o.detail) FILTER (WHERE o.class <> 'scored'), min(u.cause), '')
		FROM jobs j LEFT JOIN outcomes o ON o.job = j.id
		LEFT JOIN unserved u ON u.digest = j.toolset AND j.state IN ('new', 'waiting', 'ready')
		WHERE j.run = $1 GROUP BY j.suite, 2, 3, 4, 5, 6 ORDER BY j.suite, 3, 2, 4, 5, 6`, run)
}

// Job is a stored job with its outcome.
type Job struct {
	ID      int64
	Run     string
	Step    string
	Arm     string
	Rollout int
	Toolset string
	State   string
	Worker  string
	// Unserved says why no worker takes it, while that keeps it waiting.
	Unserved string
	// Source is the job that did the work where the outcome is reused, else 0.
	Source int64
	// Outcome is nil until the job is done.
	Outcome *proto.Outcome
}

// Task is a stored task with its jobs, in the order planned.
type Task struct {
	N     int
	Suite int
	Task  *proto.Task
	Jobs  []Job
}

// EachTask calls fn for each task of a run, from one snapshot. It occupies a connection meanwhile, so fn must not use
// the ledger: enough such callers at once would each wait for another's connection.
func (s Reader) EachTask(ctx context.Context, run string, fn func(*Task) error) error {
	return s.eachTask(ctx, fn, `j.run = $1`, run)
}

// EachQuestion calls fn for each task of one of a run's suites, without reading its jobs.
func (s Reader) EachQuestion(ctx context.Context, run string, suite int, fn func(*proto.Task)) error {
	return eachMessage(ctx, s.pool, fn, `SELECT data FROM tasks WHERE run = $1 AND suite = $2`, run, suite)
}

// TaskOfJob returns the task that a job belongs to, with all the task's jobs.
func (s Reader) TaskOfJob(ctx context.Context, job int64) (*Task, error) {
	var task *Task
	err := s.eachTask(ctx, func(t *Task) error { task = t; return nil },
		`j.run = (SELECT run FROM jobs WHERE id = $1) AND j.task = (SELECT task FROM jobs WHERE id = $1)`, job)
	if err == nil && task == nil {
		err = fmt.Errorf("job %d %w: `assay status RUN --jobs` lists a run's jobs", job, ErrNotFound)
	}
	return task, err
}

func (s Reader) eachTask(ctx context.Context, fn func(*Task) error, condition string, args ...any) error {
	// Planner: OFFSET 0 looks each outcome up by its job, where a join could read the outcomes of all runs.
	rows, _ := s.pool.Query(ctx, `
		SELECT j.task, j.suite, CASE WHEN j.n = 0 THEN (SELECT data FROM tasks t WHERE t.run = j.run AND t.n = j.task) END,
		       j.id, j.run, j.step, j.arm, j.rollout, j.toolset, j.state, j.worker, coalesce(o.source, 0),
		       coalesce(o.class, ''), coalesce(o.reason, ''), coalesce(o.detail, ''), o.data,
		       coalesce(CASE WHEN j.state IN ('new', 'waiting', 'ready')
		           THEN (SELECT unserved FROM toolsets WHERE run = j.run AND digest = j.toolset) END, '')
		FROM jobs j LEFT JOIN LATERAL (SELECT * FROM outcomes WHERE job = j.id OFFSET 0) o ON true
		WHERE `+condition+` ORDER BY j.task, j.n`, args...)
	var (
		task                  *Task
		n, suite              int
		taskData, outcomeData []byte
		j                     Job
		class, reason, detail string
	)
	_, err := pgx.ForEachRow(rows, []any{&n, &suite, &taskData, &j.ID, &j.Run, &j.Step, &j.Arm, &j.Rollout, &j.Toolset,
		&j.State, &j.Worker, &j.Source, &class, &reason, &detail, &outcomeData, &j.Unserved}, func() (err error) {
		if task == nil || task.N != n {
			next := &Task{N: n, Suite: suite}
			if task != nil {
				next.Jobs = make([]Job, 0, len(task.Jobs)) // most have as many as the one before
				if err := fn(task); err != nil {
					return err
				}
			}
			task = next
			task.Task, err = proto.Decode[proto.Task](taskData)
			if err != nil {
				return err
			}
		}
		j.Outcome, err = decodeOutcome(class, reason, detail, outcomeData)
		if err != nil {
			return fmt.Errorf("outcome of job %d: %w", j.ID, err)
		}
		task.Jobs = append(task.Jobs, j)
		return nil
	})
	if err != nil || task == nil {
		return err
	}
	return fn(task)
}

// decodeOutcome also serves the outcomes that the ledger wrote itself, which have only columns.
func decodeOutcome(class, reason, detail string, data []byte) (*proto.Outcome, error) {
	switch {
	case len(data) > 0:
		return proto.Decode[proto.Outcome](data)
	case class == "lost":
		return &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: reason, Detail: detail}, nil
	case class == "skipped":
		return &proto.Outcome{Class: proto.Class_CLASS_SKIPPED, Reason: reason, Detail: detail}, nil
	}
	return nil, nil
}

// Attempt is one ended try at a job.
type Attempt struct {
	Fence     int       `json:"attempt"`
	Worker    string    `json:"worker"`
	EndedAt   time.Time `json:"ended_at"`
	ElapsedMS int64     `json:"elapsed_ms"`
	Result    string    `json:"result"`
	Reason    string    `json:"reason,omitempty"`
	Detail    string    `json:"detail,omitempty"`
	// Outcome is an encoded [proto.Outcome]; empty if the worker never reported.
	Outcome []byte `json:"-"`
}

// Attempts returns a job's ended attempts, oldest first.
func (s Reader) Attempts(ctx context.Context, job int64) ([]Attempt, error) {
	return list[Attempt](ctx, s.pool, `
		SELECT fence, worker, ended_at, elapsed_ms, result, reason, detail, outcome FROM attempts WHERE job = $1 ORDER BY fence`, job)
}

// LostJob is a job that was lost, with what a user may pick it by.
type LostJob struct {
	ID     int64  `json:"job"`
	Reason string `json:"reason"`
	Arm    string `json:"arm"`
	Repo   string `json:"repo"`
	// Suite, Step and Detail are for the dashboard, which masks the detail.
	Suite, Step, Detail string `json:"-"`
}

// Lost returns a run's lost jobs, in the order planned.
func (s Reader) Lost(ctx context.Context, run string) ([]LostJob, error) {
	return list[LostJob](ctx, s.pool, `
		SELECT j.id, o.reason, j.arm, t.repo, (SELECT name FROM suites WHERE run = $1 AND n = j.suite), j.step, o.detail
		FROM jobs j JOIN outcomes o ON o.job = j.id JOIN tasks t ON t.run = j.run AND t.n = j.task
		WHERE j.run = $1 AND o.class = 'lost' ORDER BY j.id`, run)
}

// Discarded is an outcome that was thrown out.
type Discarded struct {
	// Job has the outcome that took its place.
	Job   int64
	Suite int
	Task  string
	Step  string
	Arm   string
	At    time.Time
	Why   string
	// Was is the encoded outcome.
	Was []byte
}

// Discards returns what was thrown out on the way to a run's outcomes, also to those that it reuses.
func (s Reader) Discards(ctx context.Context, run string) ([]Discarded, error) {
	return list[Discarded](ctx, s.pool, `
		SELECT j.id, j.suite, t.id, j.step, j.arm, d.at, d.why, d.data
		FROM discards d, LATERAL (SELECT d.job UNION SELECT job FROM outcomes WHERE source = d.job) sharing (job)
		JOIN jobs j ON j.id = sharing.job JOIN tasks t ON t.run = j.run AND t.n = j.task
		WHERE j.run = $1 ORDER BY j.id, d.at`, run)
}
