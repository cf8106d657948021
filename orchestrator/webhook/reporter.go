package webhook

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/panics"
	"assay/internal/retry"
)

// Reporter empties the ledger's outbox into a hook. Any number may work on one ledger.
type Reporter struct {
	Hook   *Hook
	Ledger *ledger.Ledger
	Log    *zap.Logger
	// Pool is the one whose runs it watches for stalls. Only the fleet's reporter, with "", gets the fleet's events.
	Pool string

	// watched is when it last looked for stalls, which reads all jobs of the active runs.
	watched time.Time
	// waitsNoted is when it last looked for long waits.
	waitsNoted time.Time
}

const (
	pollEvery = time.Second
	// eventTimeout leaves time to score a large run.
	eventTimeout = 5 * time.Minute
	// An event that fails is tried again after a wait that doubles, until it is stale.
	firstWait, lastWait = 10 * time.Second, 15 * time.Minute
	staleAfter          = 24 * time.Hour
)

// Run reports by Postgres's clock until ctx ends. It outlasts outages.
func (r *Reporter) Run(ctx context.Context) {
	retry.Streak{What: "reading the webhook's events", Say: retry.Warn(r.Log)}.Poll(ctx, pollEvery, func() error { return r.Flush(ctx) })
}

// Flush is [Reporter.SendDue] by Postgres's clock.
func (r *Reporter) Flush(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, eventTimeout)
	defer cancel()
	now, err := r.Ledger.Now(ctx)
	if err != nil {
		return err
	}
	return r.SendDue(ctx, now)
}

// SendDue looks for stalls and sends the events that are due, oldest first, until the hook refuses one.
func (r *Reporter) SendDue(ctx context.Context, now time.Time) error {
	if now.Sub(r.watched) >= min(r.Hook.stall/4, time.Minute) {
		if err := r.Ledger.NoteStalls(ctx, r.Pool, now.Add(-r.Hook.stall)); err != nil {
			return err
		}
		r.watched = now
	}
	if now.Sub(r.waitsNoted) >= ledger.LongWait/6 {
		if err := r.Ledger.NoteWaits(ctx, r.Pool); err != nil {
			return err
		}
		r.waitsNoted = now
	}
	hooks := []string{r.Hook.ID()}
	if r.Pool == "" {
		hooks = append(hooks, "")
	}
	for more := true; more && ctx.Err() == nil; {
		// A message that is on its way is seen through and recorded, or a restart would repeat it.
		sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), eventTimeout+2*postTimeout)
		var again *time.Time
		found, err := r.Ledger.Deliver(sending, hooks, now, func(e ledger.Event) *time.Time {
			again = r.send(ctx, e, now)
			return again
		})
		cancel()
		if err != nil {
			return err
		}
		more = found && again == nil
	}
	return nil
}

// send returns when to try the event again, or nil.
func (r *Reporter) send(ctx context.Context, e ledger.Event, now time.Time) *time.Time {
	log := r.Log.With(zap.String("run", e.Run), zap.String("event", e.Kind))
	age := now.Sub(e.At)
	if e.Kind == ledger.EventStalled {
		age -= r.Hook.stall
	}
	if age > staleAfter {
		if e.Failures > 0 && e.Kind != ledger.EventGateFailed {
			log.Warn("the webhook has not taken an event in a day; giving it up")
		}
		return nil
	}
	var m *Message
	err := panics.Catch(func() (err error) { // it scores the run
		m, err = compose(ctx, r.Ledger, e, now)
		return err
	})
	if errors.Is(ctx.Err(), context.Canceled) {
		return &now
	} else if err == nil && m != nil {
		err = r.Hook.post(context.WithoutCancel(ctx), *m, retry.Warn(log))
	}
	if err == nil {
		return nil
	}
	log.Warn("an event did not reach the webhook, and is kept; check "+URLVariable, zap.Error(err))
	return new(now.Add(min(firstWait<<min(e.Failures, 10), lastWait)))
}
