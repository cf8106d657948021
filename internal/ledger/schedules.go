package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/proto"
)

// ScheduleStore keeps schedules and starts their runs.
type ScheduleStore struct{ pools }

// Schedule starts a sweep at the times that a cron expression names.
type Schedule struct {
	Name  string `json:"schedule"`
	Cron  string `json:"cron"`
	Zone  string `json:"time_zone"`
	Sweep string `json:"name"`
	// Next is the next tick. It is in the past while no orchestrator runs.
	Next time.Time `json:"next"`
	// Skipped counts the ticks in a row that found LastRun, or an earlier one, still active.
	Skipped   int    `json:"skipped_ticks"`
	LastRun   string `json:"last_run,omitempty"`
	LastState string `json:"last_state,omitempty"`
}

// AddSchedule stores a schedule with its shipped plan. One that differs from it under the same name is refused,
// unless it is to be replaced. A tick that is due stays due if the times remain the same.
func (s ScheduleStore) AddSchedule(ctx context.Context, sch Schedule, plan *proto.Plan, replace bool) error {
	tag, err := s.pool.Exec(ctx, `
		INSERT INTO schedules AS s (name, cron, zone, sweep, plan, next_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (name) DO UPDATE SET cron = $2, zone = $3, sweep = $4, plan = $5,
			next_at = CASE WHEN (s.cron, s.zone) = ($2, $3) THEN s.next_at ELSE $6 END
		WHERE $7 OR (s.cron, s.zone, s.plan) = ($2, $3, $5)`, sch.Name, sch.Cron, sch.Zone, plan.Name, proto.Encode(plan), sch.Next, replace)
	if err == nil && tag.RowsAffected() == 0 {
		return fault.Inputf("there is a schedule called %q already; pass --replace, or choose another --name", sch.Name)
	}
	return err
}

// Schedules returns all schedules, by name.
func (s ScheduleStore) Schedules(ctx context.Context) ([]Schedule, error) {
	// Planner: here and in Tick, schedule <> '' repeats the condition of the index runs_scheduled.
	return list[Schedule](ctx, s.pool, `
		SELECT s.name, cron, zone, sweep, next_at, skipped, coalesce(r.id, ''), coalesce(r.state, '')
		FROM schedules s LEFT JOIN LATERAL (
			SELECT id, state FROM runs WHERE schedule = s.name AND schedule <> '' ORDER BY created_at DESC LIMIT 1) r ON true
		ORDER BY s.name`)
}

func noSchedule(name string) error {
	return fmt.Errorf("schedule %q %w: `assay schedule list` lists them", name, ErrNotFound)
}

// SchedulePlan returns what a schedule runs.
func (s ScheduleStore) SchedulePlan(ctx context.Context, name string) (*proto.Plan, error) {
	plan, err := message[proto.Plan](ctx, s.pool, `SELECT plan FROM schedules WHERE name = $1`, name)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, noSchedule(name)
	}
	return plan, err
}

// RemoveSchedule ends a schedule. Its runs stay, and one that is active goes on.
func (s ScheduleStore) RemoveSchedule(ctx context.Context, name string) error {
	tag, err := s.pool.Exec(ctx, `DELETE FROM schedules WHERE name = $1`, proto.Text(name))
	if err == nil && tag.RowsAffected() == 0 {
		return noSchedule(name)
	}
	return err
}

// Tick takes the tick sch.Next, moves the schedule on to next and creates the run, all or nothing. It reports false
// if another orchestrator had the tick, or if a run of the schedule is still active, which becomes an event.
func (s ScheduleStore) Tick(ctx context.Context, sch Schedule, next time.Time, r NewRun) (started bool, err error) {
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE schedules SET next_at = $3, skipped = skipped + 1 WHERE name = $1 AND next_at = $2`,
			sch.Name, sch.Next, next)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		active, err := values[string](ctx, tx, `SELECT id FROM runs WHERE schedule = $1 AND schedule <> '' AND state = 'active'`, sch.Name)
		if err != nil {
			return err
		}
		started = len(active) == 0
		if !started {
			// Only the first in a row, or a frequent schedule would flood the channel.
			_, err := tx.Exec(ctx, `INSERT INTO events (run, hook, kind, detail)
				SELECT $2, '', $3, name FROM schedules WHERE name = $1 AND skipped = 1`,
				sch.Name, active[0], EventTickSkipped)
			return err
		}
		if err := createRun(ctx, tx, r); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `WITH reset AS (UPDATE schedules SET skipped = 0 WHERE name = $1) UPDATE runs SET schedule = $1 WHERE id = $2`,
			sch.Name, r.ID)
		return err
	})
	return started && err == nil, err
}
