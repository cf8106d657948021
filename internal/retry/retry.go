// Package retry repeats what failed, and never in silence.
package retry

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Policy says how a failing call is repeated.
type Policy struct {
	// What names the work, as in "saving a checkpoint".
	What string
	// Say is told of the first failure, of one a minute after that, and of the success that ends them.
	Say func(string)
	// First and Longest are the shortest and the longest pause between two calls.
	First, Longest time.Duration
	// Limit is how long to keep trying; 0 for as long as the context lasts.
	Limit time.Duration
}

// Do calls fn until it succeeds, returns a [Permanent] error or has failed for the limit, and returns its last error.
// If ctx ends first, it returns the cause of that.
func (p Policy) Do(ctx context.Context, fn func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = p.First, p.Longest
	streak := Streak{What: p.What, Say: p.Say}
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, fn() },
		backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(p.Limit),
		backoff.WithNotify(func(err error, _ time.Duration) { streak.Note(err) }))
	if err == nil {
		streak.Note(nil)
	}
	return err
}

// Permanent marks an error that another call would only repeat.
func Permanent(err error) error { return backoff.Permanent(err) }

// remindEvery is how often a lasting failure is told of again.
const remindEvery = time.Minute

// Streak tells of the failures of a loop that runs at its own pace, as [Policy] does of a call's. It is not safe for concurrent use.
type Streak struct {
	What string
	Say  func(string)

	since, said time.Time
}

// Note takes the result of one round.
func (s *Streak) Note(err error) {
	now := time.Now()
	switch lasted := now.Sub(s.since).Round(time.Second); {
	case err == nil && s.since.IsZero():
	case err == nil:
		s.Say(fmt.Sprintf("%s works again after %s", s.What, lasted))
		s.since = time.Time{}
	case s.since.IsZero():
		s.Say(fmt.Sprintf("%s failed; trying again: %v", s.What, err))
		s.since, s.said = now, now
	case now.Sub(s.said) >= remindEvery:
		s.Say(fmt.Sprintf("%s has failed for %s; still trying: %v", s.What, lasted, err))
		s.said = now
	}
}
