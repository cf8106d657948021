package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/internal/ledger/jobsql"
	"assay/internal/term"
	"assay/proto"
)

// Continue makes an unfinished run active again, under the budget and priority of a new submission.
func (s RunStore) Continue(ctx context.Context, run string, submitted *proto.Plan) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		err := amend(ctx, tx, run, func(p *proto.Plan) {
			p.Budget, p.Priority, p.Attempts, p.Sweep = submitted.Budget, submitted.Priority, submitted.Attempts, submitted.Sweep
		})
		if err != nil {
			return err
		}
		return reopen(ctx, tx, run, "resume", nil)
	})
}

// SetBudget replaces a run's limit in dollars.
func (s RunStore) SetBudget(ctx context.Context, run string, usd float64) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		return amend(ctx, tx, run, func(p *proto.Plan) { p.Budget.Usd = usd })
	})
}

// amend changes a run's plan, and with it the columns that repeat a part of it.
func amend(ctx context.Context, tx pgx.Tx, run string, change func(*proto.Plan)) error {
	if err := refuseCopy(ctx, tx, run); err != nil {
		return err
	}
	plan, err := message[proto.Plan](ctx, tx, `SELECT plan FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run)
	if err != nil {
		return err
	}
	change(plan)
	_, err = tx.Exec(ctx, `UPDATE runs SET plan = $2, priority = $3, attempts = $4, budget = $5, budget_usd = $6 WHERE id = $1`,
		run, proto.Encode(plan), plan.Priority, plan.Attempts, nonNil(proto.Encode(plan.Budget)), plan.Budget.GetUsd())
	return err
}

// Resume makes a run active again and gives its skipped jobs another chance.
func (s RunStore) Resume(ctx context.Context, run string) error {
	return s.inTx(ctx, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "resume", nil) })
}

// Retry makes a run active again, and puts back in line those of the jobs that are lost and the jobs that were skipped for them.
// What they need keeps its outcome, so a lost grading repeats no rollout. A run that was stopped runs nothing else, and stops again.
func (s RunStore) Retry(ctx context.Context, run string, jobs []int64) error {
	// A job that was skipped for another lost job of the task is only skipped again.
	return s.inTx(ctx, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "retry", jobs) })
}

// reopen activates a run, and puts back in line the jobs that an action of [jobsql.Queries.ReopenJobs] selects.
// A finished run that has no such job stays as it is, so it keeps its time and still matches its archives.
func reopen(ctx context.Context, tx pgx.Tx, run, action string, jobs []int64) error {
	if err := refuseCopy(ctx, tx, run); err != nil {
		return err
	}
	var b pgx.Batch
	b.Queue(`SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run)
	if action == "resume" {
		b.Queue(`UPDATE runs SET stop_again = NULL WHERE id = $1`, run)
	} else if err := keepStopped(ctx, tx, run, jobs); err != nil {
		return err
	}
	b.Queue(`UPDATE toolsets SET served_at = now(), unserved = '' WHERE run = $1`, run)
	queue(&b, transitions.ReadmitPaidJobs, jobsql.ReadmitPaidJobsParams{Run: run})
	queue(&b, transitions.ReopenJobs,
		jobsql.ReopenJobsParams{Run: run, Action: action, IDs: jobs, PlannedSkips: plannedSkips, LostNeedReason: ReasonNeedFailed})
	b.Queue(`UPDATE runs SET state = 'active', reason = '', detail = '', finished_at = NULL, resumed_at = now()
		WHERE id = $1 AND (state <> 'done' OR EXISTS (SELECT FROM jobs WHERE run = $1 AND state <> 'done'))`, run)
	return tx.SendBatch(ctx, &b).Close()
}

// keepStopped sees to it that a paused or cancelled run, once active, runs only the rollouts of these jobs.
func keepStopped(ctx context.Context, tx pgx.Tx, run string, jobs []int64) error {
	running, err := values[int](ctx, tx, `
		UPDATE runs SET stop_again = jsonb_build_object('state', state, 'reason', reason, 'detail', detail)
		WHERE id = $1 AND state IN ('paused', 'cancelled') RETURNING (SELECT count(*) FROM jobs WHERE run = $1 AND state = 'running')`, run)
	if err != nil || len(running) == 0 {
		return err
	}
	if running[0] > 0 { // they would be handed back, and start again
		return fault.Inputf("run %s is still stopping %s; retry when none is running", run, term.Count(running[0], "job"))
	}
	return transitions.SkipStopped(ctx, tx, jobsql.SkipStoppedParams{Run: run, IDs: jobs})
}

// ToolsetsToReopen returns the digests of the toolsets of these jobs or, without any, of those that resuming the run would start.
func (s RunStore) ToolsetsToReopen(ctx context.Context, run string, jobs []int64) ([]string, error) {
	return values[string](ctx, s.pool, `
		SELECT DISTINCT j.toolset FROM jobs j LEFT JOIN outcomes o ON o.job = j.id
		WHERE j.run = $1 AND CASE WHEN cardinality($2::bigint[]) > 0 THEN j.id = ANY ($2)
		                          ELSE o.job IS NULL OR (o.class = 'skipped' AND o.reason <> ALL ($3)) END`, run, jobs, plannedSkips)
}
