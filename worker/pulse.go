package worker

import (
	"context"
	"sync"
	"time"
)

// pulse notices when the process has stood still for half a lease: stopped, swapped out or in a paused machine.
type pulse struct {
	mu sync.Mutex
	// beaten is when it last ran, and thawed when it last found that it had not for long.
	beaten, thawed time.Time
}

func (p *pulse) keep(ctx context.Context, lease time.Duration) {
	for p.beat(lease); pause(ctx, lease/renewals); {
		p.beat(lease)
	}
}

func (p *pulse) beat(lease time.Duration) (thawed time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if !p.beaten.IsZero() && now.Sub(p.beaten) > lease/2 {
		p.thawed = now
	}
	p.beaten = now
	return p.thawed
}

// stoppedSince beats itself, because after a thaw its caller may run before [pulse.keep] does.
func (p *pulse) stoppedSince(t time.Time, lease time.Duration) bool { return p.beat(lease).After(t) }
