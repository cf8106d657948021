package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// EventStore is the webhook's outbox.
type EventStore struct{ pools }

// The kinds of event, besides the states [RunDone], [RunPaused] and [RunCancelled].
const (
	// EventGateFailed follows every RunDone, since the ledger cannot judge gates. Whoever delivers it does.
	EventGateFailed  = "gate-failed"
	EventStalled     = "stalled"
	EventTickSkipped = "tick-skipped"
	// EventWaiting is for a long wait. Its detail is the cause.
	EventWaiting = "waiting"
)

// Event is something that happened to a run, and waits to be reported.
type Event struct {
	ID   int64
	Run  string
	Kind string
	// Reason and Detail are the cause of a pause or a cancel. For a skipped tick, Detail is the schedule.
	Reason, Detail string
	// At is, for a stall, when the run last made progress.
	At       time.Time
	Failures int
}

// SetHook says whose webhook gets the events of a run outside the fleet. With "" there are none.
func (s EventStore) SetHook(ctx context.Context, run, hook string) error {
	_, err := s.pool.Exec(ctx, `UPDATE runs SET hook = $2 WHERE id = $1 AND hook <> $2`, run, hook)
	return err
}

// NoteStalls adds an event for each active run of a pool that has made no progress since a time, once for each stall.
// Progress is a job that a worker finished, or a rollout's checkpoint. Attempts that fail and start again are none.
func (s EventStore) NoteStalls(ctx context.Context, pool string, since time.Time) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO events (run, hook, kind, at)
		SELECT r.id, r.hook, $3, last.at FROM runs r, LATERAL (
			SELECT greatest(r.resumed_at, max(j.at) FILTER (WHERE j.state = 'done' AND j.reported > 0), max(c.at)) AS at
			FROM jobs j LEFT JOIN checkpoints c ON c.job = j.id WHERE j.run = r.id) last
		WHERE r.pool = $1 AND r.state = 'active' AND (r.pool = '' OR r.hook <> '') AND r.resumed_at < $2 AND last.at < $2
		ON CONFLICT DO NOTHING`, pool, since, EventStalled)
	return err
}

// Deliver hands the oldest event that is due for one of the hooks to send, and reports whether there was one.
// Send returns when to try again, or nil if the event is dealt with. The event is locked meanwhile,
// so no one else sends it, and it is free again as soon as this process dies.
func (s EventStore) Deliver(ctx context.Context, hooks []string, now time.Time, send func(Event) *time.Time) (found bool, err error) {
	err = pgx.BeginFunc(ctx, s.turns, func(tx pgx.Tx) error {
		events, err := list[Event](ctx, tx, `
			SELECT id, run, kind, reason, detail, at, failures FROM events
			WHERE due_at IS NOT NULL AND due_at <= $2 AND hook = ANY ($1) ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED`, hooks, now)
		found = len(events) > 0
		if !found {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE events SET due_at = $2, failures = failures + ($2::timestamptz IS NOT NULL)::integer WHERE id = $1`,
			events[0].ID, send(events[0]))
		return err
	})
	return found, err
}

// NoteWaits adds an event for each active run of a pool that has a long wait, once for each wait and at most twice an hour.
func (s EventStore) NoteWaits(ctx context.Context, pool string) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO events (run, hook, kind, detail)
		SELECT r.id, r.hook, $4, w.cause FROM runs r, LATERAL (SELECT * FROM (`+waitsSQL+`) w ORDER BY since LIMIT 1) w
		WHERE r.pool = $1 AND r.state = 'active' AND (r.pool = '' OR r.hook <> '') AND NOT EXISTS (
			SELECT FROM events e WHERE e.run = r.id AND e.kind = $4 AND e.at > least(w.since, now() - interval '30 minutes'))`,
		pool, LongWait, 5*WaitRefresh, EventWaiting)
	return err
}
