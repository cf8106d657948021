package gateway

import (
	"context"
	"sync"
)

// limiter bounds a worker's requests in flight to one provider. It starts without a bound, halves whenever any
// worker is throttled, and grows by one for each round of requests that succeed.
type limiter struct {
	mu       sync.Mutex
	inFlight int
	// limit is 0 while there is none.
	limit float64
	// throttles is the fleet's count when last seen, if seen is set.
	throttles int64
	seen      bool
	freed     chan struct{}
}

func (l *limiter) acquire(ctx context.Context) error {
	for {
		l.mu.Lock()
		if l.limit == 0 || l.inFlight < int(l.limit) {
			l.inFlight++
			l.mu.Unlock()
			return nil
		}
		if l.freed == nil {
			l.freed = make(chan struct{})
		}
		freed := l.freed
		l.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (l *limiter) release(succeeded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Only a bound that is reached has been shown to be too low.
	if succeeded && l.limit > 0 && l.inFlight >= int(l.limit) {
		l.limit += 1 / l.limit
	}
	if l.inFlight--; l.freed != nil {
		close(l.freed)
		l.freed = nil
	}
}

// observe takes the fleet's count of throttles, and reports whether the bound fell.
func (l *limiter) observe(throttles int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	fell := l.seen && throttles > l.throttles
	if fell {
		now := float64(l.inFlight)
		if l.limit > 0 {
			now = l.limit
		}
		l.limit = max(1, now/2)
	}
	l.throttles, l.seen = max(l.throttles, throttles), true
	return fell
}
