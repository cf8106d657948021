package gateway

import (
	"context"
	"testing"
)

// fill takes places until there is none, or a hundred are taken, and returns how many are.
func fill(l *limiter) int {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for l.inFlight < 100 && l.acquire(ctx) == nil {
		continue
	}
	return l.inFlight
}

func TestTheLimitHalvesAndRecovers(t *testing.T) {
	var l limiter
	if l.observe(7); fill(&l) != 100 {
		t.Fatal("throttles from before the worker started must not bound it")
	}
	l.observe(8)
	l.observe(9)
	for l.inFlight > 0 {
		l.release(false)
	}
	if got := fill(&l); got != 25 {
		t.Fatalf("%d in flight after two throttles, want 25", got)
	}
	for range 300 {
		l.release(true)
		fill(&l)
	}
	if got := fill(&l); got < 34 {
		t.Errorf("%d in flight after 300 successes", got)
	}
}
