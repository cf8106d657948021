package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// AttemptDiscarded is the result of a scored attempt whose outcome a user threw out.
const AttemptDiscarded = "discarded"

// Discard throws out the outcomes of scored jobs of a run, and of the jobs that read them, and puts those jobs back in
// line. Lost jobs among them are only retried. No later run reuses what is thrown out; one that already has keeps it.
func (s RunStore) Discard(ctx context.Context, run string, jobs []int64, why string) error {
	return s.inTx(ctx, func(tx pgx.Tx) error {
		if err := refuseCopy(ctx, tx, run); err != nil {
			return err
		}
		affected, err := values[int64](ctx, tx, affectedSQL, run, jobs)
		if err != nil {
			return err
		}
		if err := checkDiscard(ctx, tx, run, jobs, affected); err != nil {
			return err
		}
		var b pgx.Batch
		b.Queue(`INSERT INTO discards (job, why, data) SELECT job, $2, data FROM outcomes WHERE job = ANY ($1) AND class = 'scored'`,
			affected, proto.Text(why))
		for _, statement := range discardWork {
			b.Queue(statement, affected)
		}
		queue(&b, transitions.ReadmitTasks, jobsql.ReadmitTasksParams{Run: run, IDs: affected})
		if err := tx.SendBatch(ctx, &b).Close(); err != nil {
			return fmt.Errorf("throw out the outcomes: %w", err)
		}
		return reopen(ctx, tx, run, "discard", affected)
	})
}

// affectedSQL finds the jobs $2 of run $1, those that share their outcomes, and those that read any of these.
// A paid rollout is not given up for the sake of its task's verification.
const affectedSQL = `
	WITH RECURSIVE affected AS (
		SELECT j.id, j.task, j.n, j.arm FROM jobs j JOIN outcomes o ON o.job = j.id
		WHERE j.run = $1 AND o.class <> 'skipped'
		  AND coalesce(o.source, j.id) IN (SELECT coalesce(source, job) FROM outcomes WHERE job = ANY ($2))
		UNION
		SELECT j.id, j.task, j.n, j.arm FROM affected a JOIN jobs j ON j.run = $1 AND j.task = a.task AND a.n = ANY (j.needs)
		WHERE j.reads_needs AND (a.arm <> '' OR NOT is_paid(j.scope)))
	SELECT id FROM affected ORDER BY id`

// checkDiscard locks the jobs of the affected tasks, so that none starts on an outcome that is about to go.
func checkDiscard(ctx context.Context, tx pgx.Tx, run string, chosen, affected []int64) error {
	for _, id := range chosen {
		if !slices.Contains(affected, id) {
			return fault.Inputf("run %s has no scored or lost job %d; `assay status %[1]s --jobs` lists its jobs", run, id)
		}
	}
	jobs, err := list[struct {
		ID       int64
		Assigned bool
	}](ctx, tx, `SELECT id, state = 'running' OR `+hasTicket+` FROM jobs j
		WHERE run = $1 AND task IN (SELECT task FROM jobs WHERE id = ANY ($2)) ORDER BY id FOR UPDATE`, run, affected)
	for _, j := range jobs {
		if j.Assigned {
			return fault.Inputf("job %d of the same task is running; let it end, or stop the run with `assay pause %s`", j.ID, run)
		}
	}
	return err
}

const (
	// thrownOut are the scored jobs among $1.
	thrownOut = `(SELECT job FROM outcomes WHERE job = ANY ($1) AND class = 'scored')`
	// reusers are the outcomes o of other jobs k that point to one of those for their attempts and their cost.
	reusers = ` FROM outcomes o JOIN jobs k ON k.id = o.job AND o.source = ANY ($1) AND o.job <> ALL ($1) `
)

// discardWork are the statements that set aside the work of the scored jobs among $1.
var discardWork = []string{
	// A job that has reused the outcome gets copies of its attempts and spend, and becomes its own source.
	`INSERT INTO attempts (job, fence, worker, ended_at, elapsed_ms, result, reason, detail, outcome)
	 SELECT k.id, k.fence + a.fence, a.worker, a.ended_at, a.elapsed_ms, a.result, a.reason, a.detail, a.outcome` +
		reusers + `JOIN attempts a ON a.job = o.source ON CONFLICT DO NOTHING`,
	`INSERT INTO spend (id, run, job, fence, model, input, output, cache_read, cache_write, usd, estimated, at, repeated)
	 SELECT k.id || '/' || s.id, k.run, k.id, k.fence + s.fence, s.model, s.input, s.output, s.cache_read, s.cache_write,
	        s.usd, s.estimated, s.at, true` + reusers + `LEFT JOIN checkpoints c ON c.job = o.source
	 JOIN spend s ON s.job = ANY (o.source || c.earlier) AND NOT s.discarded ON CONFLICT DO NOTHING`,
	`UPDATE jobs SET fence = fence + (SELECT coalesce(max(a.fence), 0) FROM attempts a WHERE a.job = jobs.id)
	 WHERE id IN (SELECT k.id` + reusers + `)`,
	`UPDATE outcomes SET source = job WHERE source = ANY ($1) AND job <> ALL ($1)`,

	`UPDATE outcomes SET key = NULL WHERE job IN (SELECT source FROM outcomes WHERE job = ANY ($1))`,
	`UPDATE attempts SET result = '` + AttemptDiscarded + `' WHERE result = 'scored' AND job IN ` + thrownOut,
	`UPDATE spend SET discarded = true WHERE job IN ` + thrownOut,
	// A job that has begun on an answer which is now thrown out starts over too.
	`DELETE FROM checkpoints WHERE job IN ` + thrownOut + ` OR job IN (
		SELECT j.id FROM jobs j JOIN jobs need ON need.run = j.run AND need.task = j.task AND need.n = ANY (j.needs)
		WHERE j.id = ANY ($1) AND need.id IN ` + thrownOut + `)`,
}
