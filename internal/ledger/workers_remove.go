package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
)

// ReasonWorkerDied is why a job is lost when too many workers died running it.
const ReasonWorkerDied = "worker-died"

// Leave removes a worker and frees the jobs that it still has.
func (s WorkerStore) Leave(ctx context.Context, worker string) error {
	_, err := s.remove(ctx, false, `id = $1`, worker)
	return err
}

// Reclaim takes back the jobs of the pool's workers whose leases have run out, and returns how many.
// It does nothing for one lease after Postgres starts, since no worker could renew while it was down.
func (s WorkerStore) Reclaim(ctx context.Context, pool string, lease time.Duration) (int, error) {
	return s.remove(ctx, true, `pool = $1 AND lease_until < now() AND pg_postmaster_start_time() < now() - $2::interval`, pool, lease)
}

// Evict takes back the jobs of all the pool's workers at once. It is for a command that has just won
// the lead of its own pool, whose earlier workers ended with the command that led it before.
func (s WorkerStore) Evict(ctx context.Context, pool string) (int, error) {
	return s.remove(ctx, false, `pool = $1`, pool)
}

// remove deletes the workers that meet a condition. That waits for their claims in flight, so the next statement sees all their jobs.
func (s WorkerStore) remove(ctx context.Context, died bool, condition string, args ...any) (int, error) {
	var jobs int64
	err := s.inTx(ctx, func(tx pgx.Tx) error {
		workers, err := values[string](ctx, tx, `DELETE FROM workers WHERE `+condition+` RETURNING id`, args...)
		if len(workers) > 0 {
			jobs, err = transitions.ReclaimJobs(ctx, tx,
				jobsql.ReclaimJobsParams{Workers: workers, Died: died, MaxDeaths: maxDeaths, Reason: ReasonWorkerDied})
		}
		return err
	})
	return int(jobs), wrap("reclaim jobs", err)
}

// Out is a worker that was taken out.
type Out struct{ Worker, Detail string }

// TakeOutFailing rests the pool's workers that keep losing jobs which others score, and gives the
// unfinished jobs that they lost those attempts back.
func (s WorkerStore) TakeOutFailing(ctx context.Context, pool string) ([]Out, error) {
	return list[Out](ctx, s.pool, `
		WITH proven AS (
			SELECT l.worker, count(*) AS jobs, (array_agg(format('job %s (%s)', l.job, l.cause) ORDER BY l.at DESC))[1] AS last
			FROM losses l WHERE (SELECT class FROM outcomes WHERE job = l.job) = 'scored'
			GROUP BY 1 HAVING count(*) >= `+lossesInARow+`),
		taken AS (
			UPDATE workers w SET outs = outs + 1, out_until = now() + least($2::interval * 2 ^ least(outs, 10), $3::interval),
				out_detail = format('it lost %s jobs in a row that other workers then scored, the last of them %s', p.jobs, p.last)
			FROM proven p WHERE w.id = p.worker AND w.pool = $1 RETURNING w.id, w.out_detail),
		settled AS (DELETE FROM losses WHERE worker = ANY (ARRAY (SELECT id FROM taken)) RETURNING job),
		refunded AS (
			UPDATE jobs SET failures = greatest(failures - 1, 0) WHERE id = ANY (ARRAY (SELECT job FROM settled)) AND state <> 'done')
		SELECT * FROM taken`, pool, firstOut, lastOut)
}
