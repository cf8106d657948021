package retry

import (
	"context"
	"time"

	"go.uber.org/zap"
)

// Warn returns what a [Policy] or a [Streak] says its messages through, for a log.
func Warn(log *zap.Logger) func(string) { return func(text string) { log.Warn(text) } }

// Poll calls fn until ctx ends, with a pause between two calls, and notes each result.
func (s Streak) Poll(ctx context.Context, pause time.Duration, fn func() error) {
	for ctx.Err() == nil {
		err := fn()
		if ctx.Err() == nil {
			s.Note(err)
		}
		Sleep(ctx, pause)
	}
}

// Sleep waits for a time, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
