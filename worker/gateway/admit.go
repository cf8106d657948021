package gateway

import (
	"context"
	"fmt"
	"time"

	"assay/internal/ledger"
	"assay/proto"
	"assay/worker/attempt"
)

const (
	ledgerTimeout = 10 * time.Second
	ledgerRetry   = 500 * time.Millisecond
)

// handBack is the failure of an attempt that ends through no fault of its job.
func handBack(reason string, pause bool, format string, args ...any) error {
	return &attempt.Failure{Class: proto.Class_CLASS_SKIPPED, Reason: reason, Err: fmt.Errorf(format, args...), HandBack: true, Pause: pause}
}

// admit returns once a request may be sent, with a place among those in flight. The budget is read
// last, after any waiting, so that only the requests in flight can overshoot it.
func (p *Pass) admit(ctx context.Context) error {
	for {
		if err := p.gateway.limiter.acquire(ctx); err != nil {
			return err
		}
		wait, err := p.allowed(ctx)
		if err == nil && wait == 0 {
			return nil
		}
		if p.gateway.limiter.release(false); err != nil {
			p.stop(err)
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// allowed says how long to wait before asking again, or why the pass must stop.
func (p *Pass) allowed(ctx context.Context) (time.Duration, error) {
	if limit := p.terms.LimitUSD; limit > 0 && p.Usage().USD >= limit {
		return 0, ErrRolloutLimit
	}
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	if !p.flush(ctx) {
		return ledgerRetry, nil
	}
	a, err := p.gateway.Books.Allowance(ctx, p.terms.Attempt.Job)
	switch {
	case err != nil: // without the ledger, nobody knows what is spent or whose job this is
		return ledgerRetry, nil
	case !a.Held:
		return 0, handBack("fenced", false, "%w", ledger.ErrFenced)
	case a.RunState != ledger.RunActive:
		return 0, handBack("run-stopped", false, "the run is %s", a.RunState)
	case p.terms.Rehearsal == nil && a.Empty():
		return 0, handBack(proto.ReasonBudgetSpent, false, "$%.2f of the budget of $%.2f is spent", a.Spent, a.Budget)
	case !a.Leased:
		return ledgerRetry, nil
	case p.terms.Rehearsal != nil:
		return 0, nil
	case p.gateway.limiter.observe(a.Throttles):
		return max(a.Wait, time.Millisecond), nil // queue again, under the lower bound
	}
	// In steps, so that a cancel is noticed during a long pause.
	return min(a.Wait, 2*time.Second), nil
}

// record writes spend to the ledger. If that fails, no further request is sent until it has succeeded.
func (p *Pass) record(s *proto.Spend) {
	if p.terms.Rehearsal != nil {
		return
	}
	p.mu.Lock()
	p.unrecorded = append(p.unrecorded, s)
	p.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.life), ledgerTimeout)
	defer cancel()
	defer p.hold()()
	p.flush(ctx)
}

func (p *Pass) flush(ctx context.Context) bool {
	p.mu.Lock()
	pending := p.unrecorded
	p.unrecorded = nil
	p.mu.Unlock()
	for i, s := range pending {
		if p.gateway.Books.AddSpend(ctx, p.terms.Attempt.Job, s) != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.unrecorded = append(p.unrecorded, pending[i:]...)
			return false
		}
	}
	return true
}
