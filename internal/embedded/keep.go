package embedded

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"time"

	"assay/internal/flock"
	"assay/internal/retry"
)

// Keep starts the server again whenever it has died, until ctx ends. It fails once the server could not be started for so long.
// Stop it before [Postgres.Close].
func (p *Postgres) Keep(ctx context.Context, patience time.Duration, say func(string)) error {
	starting := retry.Policy{What: "starting Postgres", Say: say, First: 250 * time.Millisecond, Longest: 5 * time.Second, Limit: patience}
	for ; ctx.Err() == nil; retry.Sleep(ctx, time.Second) {
		if m := p.running(); m != nil && m.socketDir == p.socketDir {
			continue
		}
		say("Postgres has stopped; starting it again" + p.whyStopped())
		if err := starting.Do(ctx, func() error { return p.restart(ctx, say) }); err != nil && ctx.Err() == nil {
			return fmt.Errorf("the Postgres in %s has stopped, and could not be started for %s: %w", p.dir, patience, err)
		}
	}
	return nil
}

func (p *Postgres) restart(ctx context.Context, say func(string)) error {
	turn, err := flock.Take(ctx, p.path("turn.lock"), flock.Exclusive)
	if err != nil {
		return err
	}
	defer turn.Release()
	// A new, empty cluster would pass for the old one.
	if _, err := os.Stat(p.path("cluster", "data", "PG_VERSION")); err != nil {
		return err
	}
	return p.ensureRunning(ctx, say)
}

var loggedPanic = regexp.MustCompile(`PANIC: +(.*)`)

// whyStopped returns what the server's log gives as the cause of its end, if anything, to follow a sentence.
func (p *Postgres) whyStopped() string {
	log, _ := os.ReadFile(p.path("postgres.log"))
	if found := loggedPanic.FindSubmatch(log); found != nil {
		return fmt.Sprintf(". Its log says: %s", found[1])
	}
	return ""
}
