package dashboard

import (
	"context"
	"sync"
	"time"

	"assay/internal/ledger"
)

const (
	keptRuns = 2000
	keptJobs = 500_000
	// An active run always changes. What took longer than slow is shown for rest times as long again,
	// so that watching a large run stays a small part of the database's work.
	slow = 250 * time.Millisecond
	rest = 10
)

// cache keeps what is computed for a run until the run changes. When its values weigh more than the
// limit, it drops those that were used longest ago, but never the last.
type cache[T any] struct {
	limit int
	weigh func(T) int

	mu      sync.Mutex
	entries map[string]*entry[T]
}

type entry[T any] struct {
	// used and weight are guarded by the cache.
	used   time.Time
	weight int

	// computing guards the rest, so that readers who come together compute once.
	computing sync.Mutex
	value     T
	mark      ledger.Mark
	keepUntil time.Time
}

// newCache counts each value as 1 if weigh is nil.
func newCache[T any](limit int, weigh func(T) int) *cache[T] {
	if weigh == nil {
		weigh = func(T) int { return 1 }
	}
	return &cache[T]{limit: limit, weigh: weigh, entries: map[string]*entry[T]{}}
}

// get returns the value for a run, which readers share and must not change.
func (c *cache[T]) get(
	ctx context.Context, l *ledger.Ledger, id string, compute func(context.Context, ledger.Run) (T, error),
) (value T, err error) {
	e := c.entry(id)
	e.computing.Lock()
	defer e.computing.Unlock()
	// The mark is read before all that it stands for, so a change meanwhile is never missed.
	mark, err := l.Mark(ctx, id)
	if err != nil {
		return value, err
	}
	if mark == e.mark || (mark.Version == e.mark.Version && time.Now().Before(e.keepUntil)) {
		return e.value, nil
	}
	began := time.Now()
	run, err := l.FindRun(ctx, id)
	if err != nil {
		return value, err
	}
	if value, err = compute(ctx, run); err != nil {
		return value, err
	}
	e.value, e.mark, e.keepUntil = value, mark, time.Time{}
	if took := time.Since(began); took > slow && run.State == ledger.RunActive {
		e.keepUntil = time.Now().Add(rest * took)
	}
	c.trim(e, c.weigh(value))
	return value, nil
}

func (c *cache[T]) entry(id string) *entry[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[id] == nil {
		c.entries[id] = &entry[T]{weight: 1}
	}
	c.entries[id].used = time.Now()
	return c.entries[id]
}

func (c *cache[T]) trim(filled *entry[T], weight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for filled.weight = weight; ; {
		total, oldest := 0, ""
		for id, e := range c.entries {
			if total += e.weight; e != filled && (oldest == "" || e.used.Before(c.entries[oldest].used)) {
				oldest = id
			}
		}
		if total <= c.limit || oldest == "" {
			return
		}
		delete(c.entries, oldest)
	}
}
