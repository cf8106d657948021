package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/internal/term"
	"assay/proto"
)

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
			detail = format('arm %s lost %s attempts in a row, the last of them in job %s (%s: %s); mend the cause, and the same command or `+"`assay resume`"+` goes on',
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

// Begun is [Ledger.Ready] for the jobs that have a checkpoint to continue from, as [Ledger.Checkpoint] finds it.
func (l *Ledger) Begun(ctx context.Context, run string, toolsets []string, limit int) ([]Candidate, error) {
	return list[Candidate](ctx, l.pool, `
		SELECT j.id, j.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = j.task), j.lost_on, j.deaths >= `+aloneAfter+`
		FROM jobs j WHERE j.run = $1 AND j.state = 'ready' AND j.toolset = ANY ($2) AND j.at <= now()
		  AND EXISTS (SELECT FROM checkpoints w WHERE `+continuesFrom+`)
		ORDER BY j.id LIMIT $3`, run, toolsets, limit)
}

// PauseIfSpent pauses a run whose budget is spent, once only jobs that need more of it are left, and reports whether it did.
func (l *Ledger) PauseIfSpent(ctx context.Context, run string) (paused bool, err error) {
	err = l.inTx(ctx, func(tx pgx.Tx) error {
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
			       AND NOT EXISTS (
			           SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND state <> 'waiting'
			           AND NOT (state = 'ready' AND is_paid(scope)))
			FROM runs r WHERE id = $1`, run).Scan(&a.Spent, &a.Budget, &left, &stuck)
		if paused = err == nil && stuck && left > 0 && a.Empty(); paused {
			_, err = tx.Exec(ctx, stopRun, run, RunPaused, proto.ReasonBudgetSpent, fmt.Sprintf(
				"the budget is spent (%s), with %s unfinished; raise budget.usd and repeat the command, or use `assay resume %s --budget USD`",
				a, term.Count(left, "rollout"), run))
		}
		return err
	})
	return paused, err
}

// SetBudget replaces a run's limit in dollars.
func (l *Ledger) SetBudget(ctx context.Context, run string, usd float64) error {
	return l.inTx(ctx, func(tx pgx.Tx) error {
		return amend(ctx, tx, run, func(p *proto.Plan) { p.Budget.Usd = usd })
	})
}
