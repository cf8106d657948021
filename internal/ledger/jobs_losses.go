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

// ReasonArmFailing is why a run is paused when one of its agents keeps losing attempts.
const ReasonArmFailing = "arm-failing"

// lostInARow is how many attempts of one agent may be lost, with none scored between, before the run is paused.
const lostInARow = 5

// queueStreakCheck pauses the run if a lost attempt ends such a streak, unless the arm has nothing
// left to waste. It is part of the completion's transaction, so a scored attempt that follows cannot hide the streak.
// A streak on one worker may be that worker's fault, so it counts only if no other could take the job.
func queueStreakCheck(b *pgx.Batch, c *proto.Completion) {
	b.Queue(`
		UPDATE runs r SET state = 'paused', reason = '`+ReasonArmFailing+`',
			detail = format('arm %s lost %s attempts in a row, the last of them in job %s (%s: %s); '
			                'fix the cause, and the same command or `+"`assay resume`"+` goes on',
			                lost.arm, $2::integer, lost.id, $3::text, left($4::text, 300))
		FROM jobs lost
		WHERE lost.id = $1 AND r.id = lost.run AND r.state = 'active'
		  AND EXISTS (
			SELECT FROM jobs j JOIN toolsets t ON t.run = j.run AND t.digest = j.toolset AND t.agent
			WHERE j.run = r.id AND j.suite = lost.suite AND j.arm = lost.arm AND j.state <> 'done')
		  AND (
			SELECT count(*) FILTER (WHERE result = 'lost') = $2 AND (count(DISTINCT worker) > 1 OR NOT EXISTS (
				SELECT FROM jobs j WHERE j.id = $1 AND EXISTS (`+ableSQL+` AND w.id <> $5)))
			FROM (
				SELECT a.result, a.worker FROM jobs j JOIN attempts a ON a.job = j.id
				WHERE j.run = r.id AND j.suite = lost.suite AND j.arm = lost.arm AND j.step = lost.step
				  AND a.result IN ('scored', 'lost') AND a.ended_at > r.resumed_at
				ORDER BY a.ended_at DESC, a.result DESC LIMIT $2) latest)`,
		c.Job, lostInARow, c.Outcome.Reason, c.Outcome.Detail, c.Worker)
}
