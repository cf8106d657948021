package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// A lost attempt is the fault of its job or of its worker, and only another worker's attempt at
// that job tells which. So a loss stands against a worker until it scores, or the job ends lost.

const (
	// lossesInARow is how many losses make a worker doubted, and take it out once others have scored their jobs.
	lossesInARow = "5"
	// secondOpinions is how many attempts a job may get beyond its run's, on workers that have not lost it.
	secondOpinions = 2
	// A worker is taken out for firstOut, and twice as long each further time.
	firstOut = time.Minute
	lastOut  = 30 * time.Minute
)

// doubtedSQL says whether worker w should wait for others to try what it lost. Doubt fades, since they may never get to it.
const doubtedSQL = `(
	SELECT count(*) >= ` + lossesInARow + ` FROM losses l WHERE l.worker = w.id AND l.at > now() - interval '10 minutes'
	AND (SELECT r.state FROM jobs lost JOIN runs r ON r.id = lost.run WHERE lost.id = l.job) = 'active')`

// ableSQL selects the workers w that could take job j now.
const ableSQL = `
	SELECT FROM toolsets t JOIN probes p ON p.toolset = t.digest AND p.pin = t.pin JOIN workers w ON w.id = p.worker
	WHERE t.run = j.run AND t.digest = j.toolset AND w.pool = (SELECT pool FROM runs WHERE id = j.run)
	  AND w.lease_until > now() AND w.resting = '' AND w.out_until <= now()`

func isLoss(c *proto.Completion) bool {
	return !c.HandedBack && c.Outcome.Class == proto.Class_CLASS_LOST
}

// deservesSecondOpinion reports whether a job that has used its attempts should go to a worker that has not
// lost it: nobody else has tried it, or the worker that lost it now has been losing other jobs too.
func deservesSecondOpinion(ctx context.Context, tx pgx.Tx, c *proto.Completion, job *lockedJob) (deserves bool, err error) {
	if beyond := job.Failures + 1 - job.Attempts; !isLoss(c) || beyond < 0 || beyond >= secondOpinions {
		return false, nil
	}
	err = tx.QueryRow(ctx, `
		SELECT (j.lost_on <@ ARRAY[$2::text] OR EXISTS (SELECT FROM losses WHERE worker = $2 AND job <> $1))
		       AND EXISTS (`+ableSQL+` AND w.id <> $2 AND w.id <> ALL (j.lost_on) AND NOT `+doubtedSQL+`)
		FROM jobs j WHERE j.id = $1`, c.Job, c.Worker).Scan(&deserves)
	return deserves, err
}

func queueLosses(b *pgx.Batch, ts []move) {
	scorers := map[string]bool{}
	for _, t := range ts {
		switch {
		case isLoss(t.Completion) && t.state == "done":
			b.Queue(`DELETE FROM losses WHERE job = $1`, t.Job)
		case isLoss(t.Completion):
			b.Queue(`UPDATE jobs SET lost_on = array_remove(lost_on, $2) || $2::text WHERE id = $1`, t.Job, t.Worker)
			b.Queue(`INSERT INTO losses (job, worker, cause) VALUES ($1, $2, $3::text || ': ' || left($4, 300)) ON CONFLICT DO NOTHING`,
				t.Job, t.Worker, t.Outcome.Reason, t.Outcome.Detail)
		case t.Outcome.Class == proto.Class_CLASS_SCORED:
			scorers[t.Worker] = true
		}
	}
	for worker := range scorers {
		b.Queue(`DELETE FROM losses WHERE worker = $1`, worker)
	}
}

// Out is a worker that was taken out.
type Out struct{ Worker, Detail string }

// TakeOutFailing rests the pool's workers that keep losing jobs which others score, and gives the
// unfinished jobs that they lost those attempts back.
func (l *Ledger) TakeOutFailing(ctx context.Context, pool string) ([]Out, error) {
	return list[Out](ctx, l.pool, `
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
