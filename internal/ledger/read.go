package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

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

// Counts accounts for every job of a run.
func (l *Ledger) Counts(ctx context.Context, run string) ([]Count, error) {
	return counts(ctx, l.pool, run)
}

func counts(ctx context.Context, db querier, run string) ([]Count, error) {
	return list[Count](ctx, db, `
		WITH unserved AS MATERIALIZED (
			SELECT digest, unserved AS cause FROM toolsets WHERE run = $1 AND unserved <> '' AND (SELECT state FROM runs WHERE id = $1) = 'active')
		SELECT (SELECT name FROM suites WHERE run = $1 AND n = j.suite), j.step, j.arm,
		       coalesce(o.class, CASE WHEN j.state = 'running' THEN 'running' ELSE 'pending' END),
		       CASE WHEN o.class <> 'scored' THEN o.reason WHEN u.cause <> '' THEN '`+ReasonNoWorker+`' ELSE '' END, o.source IS NOT NULL, count(*),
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

// EachTask calls fn for each task of a run, from one snapshot. It holds a connection meanwhile, so fn must not use
// the ledger: enough such callers at once would each wait for another's connection.
func (l *Ledger) EachTask(ctx context.Context, run string, fn func(*Task) error) error {
	return l.eachTask(ctx, fn, `j.run = $1`, run)
}

// TaskOfJob returns the task that a job belongs to, with all the task's jobs.
func (l *Ledger) TaskOfJob(ctx context.Context, job int64) (*Task, error) {
	var task *Task
	err := l.eachTask(ctx, func(t *Task) error { task = t; return nil },
		`j.run = (SELECT run FROM jobs WHERE id = $1) AND j.task = (SELECT task FROM jobs WHERE id = $1)`, job)
	if err == nil && task == nil {
		err = fmt.Errorf("job %d %w: `assay status RUN --jobs` lists a run's jobs", job, ErrNotFound)
	}
	return task, err
}

func (l *Ledger) eachTask(ctx context.Context, fn func(*Task) error, condition string, args ...any) error {
	// Planner: OFFSET 0 looks each outcome up by its job, where a join could read the outcomes of all runs.
	rows, err := l.pool.Query(ctx, `
		SELECT j.task, j.suite, CASE WHEN j.n = 0 THEN (SELECT data FROM tasks t WHERE t.run = j.run AND t.n = j.task) END,
		       j.id, j.run, j.step, j.arm, j.rollout, j.toolset, j.state, j.worker, coalesce(o.source, 0),
		       coalesce(o.class, ''), coalesce(o.reason, ''), coalesce(o.detail, ''), o.data,
		       coalesce(CASE WHEN j.state IN ('new', 'waiting', 'ready') THEN (SELECT unserved FROM toolsets WHERE run = j.run AND digest = j.toolset) END, '')
		FROM jobs j LEFT JOIN LATERAL (SELECT * FROM outcomes WHERE job = j.id OFFSET 0) o ON true
		WHERE `+condition+` ORDER BY j.task, j.n`, args...)
	if err != nil {
		return err
	}
	var (
		task                  *Task
		n, suite              int
		taskData, outcomeData []byte
		j                     Job
		class, reason, detail string
	)
	_, err = pgx.ForEachRow(rows, []any{&n, &suite, &taskData, &j.ID, &j.Run, &j.Step, &j.Arm, &j.Rollout, &j.Toolset,
		&j.State, &j.Worker, &j.Source, &class, &reason, &detail, &outcomeData, &j.Unserved}, func() (err error) {
		if task == nil || task.N != n {
			if task != nil {
				if err := fn(task); err != nil {
					return err
				}
			}
			task = &Task{N: n, Suite: suite}
			if task.Task, err = proto.Decode[proto.Task](taskData); err != nil {
				return err
			}
		}
		if j.Outcome, err = decodeOutcome(class, reason, detail, outcomeData); err != nil {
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
func (l *Ledger) Attempts(ctx context.Context, job int64) ([]Attempt, error) {
	return list[Attempt](ctx, l.pool, `
		SELECT fence, worker, ended_at, elapsed_ms, result, reason, detail, outcome FROM attempts WHERE job = $1 ORDER BY fence`, job)
}
