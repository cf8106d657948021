package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// LostJob is a job that was lost, with what a user may pick it by.
type LostJob struct {
	ID     int64  `json:"job"`
	Reason string `json:"reason"`
	Arm    string `json:"arm"`
	Repo   string `json:"repo"`
}

// Lost returns a run's lost jobs, in the order planned.
func (l *Ledger) Lost(ctx context.Context, run string) ([]LostJob, error) {
	return list[LostJob](ctx, l.pool, `
		SELECT j.id, o.reason, j.arm, t.repo
		FROM jobs j JOIN outcomes o ON o.job = j.id JOIN tasks t ON t.run = j.run AND t.n = j.task
		WHERE j.run = $1 AND o.class = 'lost' ORDER BY j.id`, run)
}

// Retry makes a run active again, and puts back in line those of the jobs that are lost and the jobs that were skipped for them.
// What they need keeps its outcome, so a lost grading repeats no rollout.
func (l *Ledger) Retry(ctx context.Context, run string, jobs []int64) error {
	// A job that was skipped for another lost job of the task is only skipped again.
	return l.inTx(ctx, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "retry", jobs) })
}
