package ledger

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// ReasonNeedFailed is why a job is skipped when a job that it needs was lost or skipped.
const ReasonNeedFailed = "need-failed"

// Admit takes a run's new jobs as far as they can go without a worker: to waiting for a need,
// skipped for a failed need, done with an earlier run's outcome, or ready. It reports whether any
// job moved, in which case another call may move more. Only the pool's leader may call it.
func (s JobStore) Admit(ctx context.Context, run string) (moved bool, err error) {
	moved, err = admit(ctx, s.pool, run)
	return moved, wrap("admit jobs", err)
}

// Announce is the first and cheapest step of [JobStore.Admit]. It reports whether a job that others need has ended.
func (s JobStore) Announce(ctx context.Context, run string) (bool, error) {
	return anyCounted(ctx, s.pool, wakeJobs(run))
}

func admit(ctx context.Context, db database, run string) (bool, error) {
	b := wakeJobs(run)
	queue(b, transitions.CheckNeeds, jobsql.CheckNeedsParams{Run: run, LostNeedReason: ReasonNeedFailed})
	queue(b, transitions.KeyJobs, jobsql.KeyJobsParams{Run: run})
	return anyCounted(ctx, db, b)
}

var plannedSkips = proto.PlannedSkips()

func wakeJobs(run string) *pgx.Batch {
	b := new(pgx.Batch)
	queue(b, transitions.WakeJobs, jobsql.WakeJobsParams{Run: run, PlannedSkips: plannedSkips})
	return b
}

// anyCounted sends statements that each return a count, as one transaction, and reports whether one is above zero.
func anyCounted(ctx context.Context, db database, b *pgx.Batch) (bool, error) {
	counts := make([]int, b.Len())
	for i, statement := range b.QueuedQueries {
		statement.QueryRow(func(row pgx.Row) error { return row.Scan(&counts[i]) })
	}
	err := db.SendBatch(ctx, b).Close()
	return err == nil && slices.Max(counts) > 0, err
}
