package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/internal/term"
	"assay/proto"
)

// Stop pauses or cancels an unfinished run, and reports whether it was unfinished.
// Its jobs keep their places; until it is resumed they count as skipped, for this reason.
func (s RunStore) Stop(ctx context.Context, run, state string, why *proto.Skip) (bool, error) {
	tag, err := s.pool.Exec(ctx, stopRun, run, state, why.Reason, proto.Text(why.Detail))
	return tag.RowsAffected() > 0, err
}

const stopRun = `
	UPDATE runs SET state = $2, reason = $3, detail = $4, finished_at = CASE WHEN $2 = 'cancelled' THEN now() END
	WHERE id = $1 AND state IN ('active', 'paused')`

// PauseIfSpent pauses a run whose budget is spent, once only jobs that need more of it are left, and reports whether it did.
func (s RunStore) PauseIfSpent(ctx context.Context, run string) (paused bool, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		// Locking first gives the next statement a snapshot that sees a budget raised meanwhile.
		if _, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 FOR UPDATE`, run); err != nil {
			return err
		}
		var a Account
		var left int
		var stuck bool
		err := tx.QueryRow(ctx, `
			SELECT `+spentSQL+`, budget_usd,
			       (SELECT count(*) FROM jobs WHERE run = $1 AND is_paid(scope) AND state <> 'done'),
			       state = 'active' AND NOT EXISTS (SELECT FROM jobs WHERE run = $1 AND state = 'done' AND needed AND NOT announced)
			       AND EXISTS (SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND state <> 'held') -- or else a look is due
			       AND NOT EXISTS (
			           SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND state NOT IN ('waiting', 'held')
			           AND NOT (state = 'ready' AND is_paid(scope)))
			FROM runs r WHERE id = $1`, run).Scan(&a.Spent, &a.Budget, &left, &stuck)
		paused = err == nil && stuck && left > 0 && a.Empty()
		if paused {
			_, err = tx.Exec(ctx, stopRun, run, RunPaused, proto.ReasonBudgetSpent, fmt.Sprintf(
				"the budget is spent (%s), with %s unfinished; raise budget.usd and repeat the command, or use `assay resume %s --budget USD`",
				a, term.Count(left, "rollout"), run))
		}
		return err
	})
	return paused, err
}

// Finish marks an active run done if every job is and no suite is open, and reports whether it did.
// One that was active only for a retry goes back to being paused or cancelled.
func (s RunStore) Finish(ctx context.Context, run string) (finished bool, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		// Locking first gives the next statement a snapshot that sees a concurrent resume's jobs.
		if _, err := tx.Exec(ctx, `SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE`, run); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `
			UPDATE runs SET state = coalesce(stop_again->>'state', 'done'), reason = coalesce(stop_again->>'reason', reason),
			                detail = coalesce(stop_again->>'detail', detail), stop_again = NULL,
			                finished_at = CASE WHEN stop_again->>'state' IS DISTINCT FROM 'paused' THEN now() END
			WHERE id = $1 AND state = 'active'
			  AND NOT EXISTS (SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND (state <> 'held' OR stop_again IS NULL))
			  AND NOT EXISTS (SELECT FROM jobs WHERE run = $1 AND state = 'done' AND needed AND NOT announced AND late)
			  AND (stop_again IS NOT NULL OR NOT EXISTS (SELECT FROM suites WHERE run = $1 AND open))`, run)
		finished = tag.RowsAffected() > 0
		return err
	})
	return finished, err
}
