package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// OldRun is a run that ended before a collection's limit.
type OldRun struct {
	ID   string `json:"run"`
	Name string `json:"name"`
	// Because is why it stays, if it does.
	Because string `json:"because,omitempty"`
}

// isOld is true for a run r that ended before $1.
const isOld = `coalesce(r.state IN ('done', 'cancelled') AND r.finished_at < $1, false)`

// ownJobs are the jobs of run $1. An archive brings attempts and spend of jobs that have no row, and those are its own too.
const ownJobs = `SELECT id FROM jobs WHERE run = $1
	UNION SELECT * FROM (` + payers + `) p WHERE (SELECT copied FROM runs WHERE id = $1) = 'archive'`

// whyKept says why run $1 must stay although the runs $2 go, or nothing.
// Of paid outcomes with one key and endpoint, only the newest is ever reused.
const whyKept = `
	WITH own (id) AS MATERIALIZED (` + ownJobs + `)
	SELECT coalesce(
		(SELECT 'it is the baseline ' || min(name) FROM baselines WHERE run = r.id),
		(SELECT 'it is the last run of the schedule ' || name FROM schedules WHERE name = r.schedule
		 AND NOT EXISTS (SELECT FROM runs later WHERE later.schedule = r.schedule AND later.schedule <> '' AND later.created_at > r.created_at)),
		(SELECT 'run ' || j.run || ' reuses its outcomes' FROM own JOIN outcomes o ON o.source = own.id JOIN jobs j ON j.id = o.job
		 WHERE j.run <> r.id AND j.run <> ALL ($2) LIMIT 1),
		(SELECT 'run ' || j.run || ' continued its rollouts' FROM checkpoints c JOIN jobs j ON j.id = c.job, unnest(c.earlier) began
		 WHERE began IN (SELECT id FROM own) AND j.run <> r.id AND j.run <> ALL ($2) LIMIT 1),
		(SELECT 'it holds paid work that its sweep would reuse' FROM jobs j
		 WHERE j.run = r.id AND is_paid(j.scope) AND NOT r.rehearsal AND NOT starts_with(r.name, '` + TryPrefix + `')
		   AND coalesce(j.id = (SELECT max(w.job) FROM outcomes w WHERE ` + isSameWork + `),
		                EXISTS (SELECT FROM checkpoints c WHERE c.job = j.id AND c.data <> '')) LIMIT 1),
		'')
	FROM runs r WHERE id = $1`

// removeRuns goes from the newest to the oldest, so that a run which only removed ones reused goes too.
func (s Collector) removeRuns(ctx context.Context, ended time.Time, done *Collected) error {
	runs, err := list[OldRun](ctx, s.pool, `SELECT id, name, '' FROM runs r WHERE `+isOld+` ORDER BY created_at DESC`, ended)
	if err != nil {
		return err
	}
	gone := []string{}
	for _, run := range runs {
		// Another collection may have removed it meanwhile.
		err := s.pool.QueryRow(ctx, `SELECT coalesce((`+whyKept+`), '')`, run.ID, gone).Scan(&run.Because)
		if err == nil && run.Because == "" && !done.DryRun {
			err = s.inTx(ctx, func(tx pgx.Tx) (err error) {
				run.Because, err = removeRun(ctx, tx, run.ID, ended)
				return err
			})
		}
		switch {
		case err != nil:
			return err
		case run.Because != "":
			done.Kept = append(done.Kept, run)
		default:
			done.Runs, gone = append(done.Runs, run), append(gone, run.ID)
		}
	}
	return nil
}

// removeRun asks again under locks, and removes the run or says why it stays.
func removeRun(ctx context.Context, tx pgx.Tx, run string, ended time.Time) (because string, err error) {
	old, err := values[bool](ctx, tx, `SELECT `+isOld+` FROM runs r WHERE id = $2 FOR UPDATE`, ended, run)
	if err != nil || len(old) == 0 {
		return "", err
	} else if !old[0] {
		return "it was resumed", nil
	}
	// No job may take over one of its outcomes or checkpoints between the question and the removal.
	if _, err := tx.Exec(ctx, `LOCK outcomes, checkpoints IN SHARE ROW EXCLUSIVE MODE`); err != nil {
		return "", err
	}
	if err := tx.QueryRow(ctx, whyKept, run, []string{}).Scan(&because); err != nil || because != "" {
		return because, err
	}
	_, err = tx.Exec(ctx, `
		WITH own (id) AS MATERIALIZED (`+ownJobs+`),
		a AS (DELETE FROM attempts WHERE job IN (SELECT id FROM own)),
		s AS (DELETE FROM spend WHERE job IN (SELECT id FROM own)),
		d AS (DELETE FROM discards WHERE job IN (SELECT id FROM own)),
		c AS (DELETE FROM checkpoints WHERE job IN (SELECT id FROM own)),
		o AS (DELETE FROM outcomes WHERE job IN (SELECT id FROM own)),
		j AS (DELETE FROM jobs WHERE run = $1),
		t AS (DELETE FROM tasks WHERE run = $1)
		DELETE FROM runs WHERE id = $1`, run)
	return "", err
}
