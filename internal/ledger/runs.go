package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"assay/proto"
)

// RunStore creates, finds, stops and continues runs.
type RunStore struct{ pools }

// The states of a run.
const (
	RunActive    = "active"
	RunPaused    = "paused"
	RunCancelled = "cancelled"
	RunDone      = "done"
)

// TryPrefix starts the name of a run that only tries one job, and so is never the latest. The SQL function may_reuse knows it too.
const TryPrefix = "try:"

// Run is one execution of a sweep.
type Run struct {
	ID    string `json:"run"`
	Name  string `json:"name"`
	Pool  string `json:"-"`
	State string `json:"state"`
	// Reason and Detail say why the run is paused or cancelled.
	Reason     string     `json:"reason,omitempty"`
	Detail     string     `json:"detail,omitempty"`
	Priority   int        `json:"priority"`
	CreatedAt  time.Time  `json:"created_at"`
	FinishedAt *time.Time `json:"finished_at"`
	// Rehearsal says that its model is scripted.
	Rehearsal bool `json:"rehearsal,omitempty"`
	// Workers is how many live workers could take the run's jobs.
	Workers int `json:"workers"`
}

// NewRunID returns an id that sorts by time and is unique among ledgers.
func NewRunID() string {
	return time.Now().UTC().Format("20060102-1504-") + strings.ToLower(rand.Text()[:6])
}

const selectRuns = `SELECT id, name, pool, state, reason, detail, priority, created_at, finished_at, rehearsal,
	(SELECT count(*) FROM workers w WHERE w.pool = runs.pool AND w.lease_until > now()) FROM runs `

// Runs returns the newest runs, newest first.
func (s RunStore) Runs(ctx context.Context, limit int) ([]Run, error) {
	return list[Run](ctx, s.pool, selectRuns+`ORDER BY created_at DESC LIMIT $1`, limit)
}

// RunsBefore returns, newest first, the runs that are older than the one with this id, if it is given,
// and that belong to the sweep with this name, if it is given.
func (s RunStore) RunsBefore(ctx context.Context, id, sweep string, limit int) ([]Run, error) {
	return list[Run](ctx, s.pool, selectRuns+`WHERE ($1 = '' OR created_at < (SELECT created_at FROM runs WHERE id = $1))
		AND ($2 = '' OR name = $2) ORDER BY created_at DESC LIMIT $3`, id, sweep, limit)
}

// ActiveRuns returns the runs of a pool whose jobs may start, oldest first.
func (s RunStore) ActiveRuns(ctx context.Context, pool string) ([]Run, error) {
	return list[Run](ctx, s.pool, selectRuns+`WHERE pool = $1 AND state = 'active' ORDER BY created_at`, pool)
}

// Unfinished returns the active and paused runs with this identity, newest first.
func (s RunStore) Unfinished(ctx context.Context, pool, identity string) ([]Run, error) {
	return list[Run](ctx, s.pool, selectRuns+`WHERE pool = $1 AND identity = $2 AND state IN ('active', 'paused')
		ORDER BY created_at DESC`, pool, identity)
}

// FindRun returns the run with this id, else the newest run of the sweep with this name, else the baseline of that name.
// "latest" and "" mean the newest run of all.
func (s RunStore) FindRun(ctx context.Context, ref string) (Run, error) {
	ref = proto.Text(ref)
	runs, err := list[Run](ctx, s.pool, selectRuns+`
		WHERE id = $1 OR name = $1 OR ($1 IN ('', 'latest') AND NOT starts_with(name, '`+TryPrefix+`'))
		ORDER BY id = $1 DESC, name = $1 DESC, created_at DESC LIMIT 1`, ref)
	if err == nil && len(runs) == 0 {
		runs, err = list[Run](ctx, s.pool, selectBaseline, ref)
	}
	switch {
	case err != nil:
		return Run{}, err
	case len(runs) == 0 && ref == "":
		return Run{}, fmt.Errorf("run %w: there are no runs yet; start one with `assay run SWEEP`", ErrNotFound)
	case len(runs) == 0:
		return Run{}, fmt.Errorf("run %q %w: `assay status` lists the runs", ref, ErrNotFound)
	}
	return runs[0], nil
}

// Plan returns a run's plan. Its suites contain only the tasks that have no jobs yet.
func (s RunStore) Plan(ctx context.Context, run string) (*proto.Plan, error) {
	plan, err := message[proto.Plan](ctx, s.pool, `SELECT plan FROM runs WHERE id = $1`, run)
	return plan, wrap("read the plan of run "+run, err)
}

// SuitesToGrow returns the open suites of a run whose jobs are all done or held. A stopped run does not grow during a retry.
func (s RunStore) SuitesToGrow(ctx context.Context, run string) ([]int, error) {
	return values[int](ctx, s.pool, `
		SELECT n FROM suites s WHERE run = $1 AND open AND (SELECT stop_again FROM runs WHERE id = $1) IS NULL
		AND NOT EXISTS (SELECT FROM jobs j WHERE j.run = $1 AND j.state <> 'done' AND j.state <> 'held' AND j.suite = s.n)`, run)
}
