package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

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

const selectRuns = `SELECT id, name, pool, state, reason, detail, priority, created_at, finished_at, rehearsal,
	(SELECT count(*) FROM workers w WHERE w.pool = runs.pool AND w.lease_until > now()) FROM runs `

// Runs returns the newest runs, newest first.
func (l *Ledger) Runs(ctx context.Context, limit int) ([]Run, error) {
	return list[Run](ctx, l.pool, selectRuns+`ORDER BY created_at DESC LIMIT $1`, limit)
}

// ActiveRuns returns the runs of a pool whose jobs may start, oldest first.
func (l *Ledger) ActiveRuns(ctx context.Context, pool string) ([]Run, error) {
	return list[Run](ctx, l.pool, selectRuns+`WHERE pool = $1 AND state = 'active' ORDER BY created_at`, pool)
}

// Unfinished returns the active and paused runs with this identity, newest first.
func (l *Ledger) Unfinished(ctx context.Context, pool, identity string) ([]Run, error) {
	return list[Run](ctx, l.pool, selectRuns+`WHERE pool = $1 AND identity = $2 AND state IN ('active', 'paused')
		ORDER BY created_at DESC`, pool, identity)
}

// FindRun returns the run with this id, else the newest run of the sweep with this name.
// "latest" and "" mean the newest run of all.
func (l *Ledger) FindRun(ctx context.Context, ref string) (Run, error) {
	ref = proto.Text(ref)
	runs, err := list[Run](ctx, l.pool, selectRuns+`WHERE id = $1 OR name = $1 OR ($1 IN ('', 'latest') AND NOT starts_with(name, '`+TryPrefix+`'))
		ORDER BY id = $1 DESC, name = $1 DESC, created_at DESC LIMIT 1`, ref)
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

// Plan returns a run's plan. Its suites hold only the tasks that have no jobs yet.
func (l *Ledger) Plan(ctx context.Context, run string) (*proto.Plan, error) {
	var data []byte
	if err := l.pool.QueryRow(ctx, `SELECT plan FROM runs WHERE id = $1`, run).Scan(&data); err != nil {
		return nil, fmt.Errorf("read the plan of run %s: %w", run, err)
	}
	return proto.Decode[proto.Plan](data)
}

// Continue makes an unfinished run active again, under the budget and priority of a new submission.
func (l *Ledger) Continue(ctx context.Context, run string, submitted *proto.Plan) error {
	return l.inTx(ctx, func(tx pgx.Tx) error {
		err := amend(ctx, tx, run, func(p *proto.Plan) {
			p.Budget, p.Priority, p.Attempts, p.Sweep = submitted.Budget, submitted.Priority, submitted.Attempts, submitted.Sweep
		})
		if err != nil {
			return err
		}
		return reopen(ctx, tx, run, "resume", nil)
	})
}

// amend changes a run's plan, and with it the columns that repeat a part of it.
func amend(ctx context.Context, tx pgx.Tx, run string, change func(*proto.Plan)) error {
	if err := refuseCopy(ctx, tx, run); err != nil {
		return err
	}
	var data []byte
	if err := tx.QueryRow(ctx, `SELECT plan FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run).Scan(&data); err != nil {
		return err
	}
	plan, err := proto.Decode[proto.Plan](data)
	if err != nil {
		return err
	}
	change(plan)
	_, err = tx.Exec(ctx, `UPDATE runs SET plan = $2, priority = $3, attempts = $4, budget = $5, budget_usd = $6 WHERE id = $1`,
		run, proto.Encode(plan), plan.Priority, plan.Attempts, nonNil(proto.Encode(plan.Budget)), plan.Budget.GetUsd())
	return err
}

// Resume makes a run active again and gives its skipped jobs another chance.
func (l *Ledger) Resume(ctx context.Context, run string) error {
	return l.inTx(ctx, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "resume", nil) })
}

// reopen activates a run, and puts back in line the jobs that an action of [jobsql.Queries.ReopenJobs] selects.
func reopen(ctx context.Context, tx pgx.Tx, run, action string, jobs []int64) error {
	if err := refuseCopy(ctx, tx, run); err != nil {
		return err
	}
	var b pgx.Batch
	b.Queue(`UPDATE runs SET state = 'active', reason = '', detail = '', finished_at = NULL, resumed_at = now() WHERE id = $1`, run)
	b.Queue(`UPDATE toolsets SET served_at = now(), unserved = '' WHERE run = $1`, run)
	queue(&b, transitions.ReadmitPaidJobs, jobsql.ReadmitPaidJobsParams{Run: run})
	queue(&b, transitions.ReopenJobs,
		jobsql.ReopenJobsParams{Run: run, Action: action, IDs: jobs, PlannedSkips: plannedSkips, LostNeedReason: ReasonNeedFailed})
	return tx.SendBatch(ctx, &b).Close()
}

// Stop pauses or cancels an unfinished run, and reports whether it was unfinished.
// Its jobs keep their places; until it is resumed they count as skipped, for this reason.
func (l *Ledger) Stop(ctx context.Context, run, state string, why *proto.Skip) (bool, error) {
	tag, err := l.pool.Exec(ctx, stopRun, run, state, why.Reason, proto.Text(why.Detail))
	return tag.RowsAffected() > 0, err
}

const stopRun = `
	UPDATE runs SET state = $2, reason = $3, detail = $4, finished_at = CASE WHEN $2 = 'cancelled' THEN now() END
	WHERE id = $1 AND state IN ('active', 'paused')`

// Finish marks an active run done if every job is and no suite is open, and reports whether it did.
func (l *Ledger) Finish(ctx context.Context, run string) (finished bool, err error) {
	err = l.inTx(ctx, func(tx pgx.Tx) error {
		// Locking first gives the next statement a snapshot that sees a concurrent resume's jobs.
		if _, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `
			UPDATE runs SET state = 'done', finished_at = now()
			WHERE id = $1 AND state = 'active'
			  AND NOT EXISTS (SELECT FROM jobs WHERE run = $1 AND state <> 'done')
			  AND NOT EXISTS (SELECT FROM jobs WHERE run = $1 AND state = 'done' AND needed AND NOT announced AND late)
			  AND NOT EXISTS (SELECT FROM suites WHERE run = $1 AND open)`, run)
		finished = tag.RowsAffected() > 0
		return err
	})
	return finished, err
}

// SuitesToGrow returns the open suites of a run whose jobs are all done.
func (l *Ledger) SuitesToGrow(ctx context.Context, run string) ([]int, error) {
	rows, err := list[struct{ N int }](ctx, l.pool, `
		SELECT n FROM suites s WHERE run = $1 AND open
		AND NOT EXISTS (SELECT FROM jobs j WHERE j.run = $1 AND j.state <> 'done' AND j.suite = s.n)`, run)
	return column(rows, func(r struct{ N int }) int { return r.N }), err
}
