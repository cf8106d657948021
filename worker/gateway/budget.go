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

// halt stops the proxy, and returns the cause.
func (p *Proxy) halt(cause error) error {
	p.stop(cause)
	return cause
}

// waitToSend returns once a request may be sent, with a place among those in flight. The budget is read
// last, after any waiting, so that only the requests in flight can overshoot it.
func (p *Proxy) waitToSend(ctx context.Context) error {
	p.waitingByDefault("the model's API has asked for fewer requests (a rate limit or an overload)")
	for {
		if err := p.limiter.acquire(ctx); err != nil {
			return err
		}
		wait, err := p.allowed(ctx)
		if err == nil && wait == 0 {
			return nil
		}
		p.limiter.release(false)
		if err != nil {
			return p.halt(err)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// allowed says how long to wait before asking again, or why the proxy must stop.
func (p *Proxy) allowed(ctx context.Context) (time.Duration, error) {
	a, err := p.allowance(ctx)
	if ctx.Err() == nil {
		p.noteLedger(err)
	}
	switch limit := p.terms.LimitUSD; {
	case err != nil: // without the ledger, nobody knows what is spent or whose job this is
		p.Waiting("the ledger does not take the spend: " + err.Error())
		return ledgerRetry, nil
	case !a.Held:
		return 0, handBack("fenced", false, "%w", ledger.ErrFenced)
	case limit > 0 && a.JobSpent >= limit:
		return 0, ErrRolloutLimit
	case a.RunState != ledger.RunActive:
		return 0, handBack("run-stopped", false, "the run is %s", a.RunState)
	case p.terms.Rehearsal == nil && a.Empty():
		return 0, handBack(proto.ReasonBudgetSpent, false, "$%.2f of the budget of $%.2f is spent", a.Spent, a.Budget)
	case !a.Leased:
		p.Waiting("the worker has not renewed its lease")
		return ledgerRetry, nil
	case p.terms.Rehearsal != nil:
		return 0, nil
	case p.limiter.observe(a.Throttles):
		return max(a.Wait, time.Millisecond), nil // queue again, under the lower bound
	}
	// In steps, so that a cancel is noticed during a long pause.
	return min(a.Wait, 2*time.Second), nil
}

func (p *Proxy) allowance(ctx context.Context) (ledger.Allowance, error) {
	ctx, cancel := context.WithTimeout(ctx, ledgerTimeout)
	defer cancel()
	if err := p.flush(ctx); err != nil {
		return ledger.Allowance{}, err
	}
	a, err := p.ledger.Allowance(ctx, p.terms.Attempt.Job)
	if err == nil {
		p.update(func(u *Usage) { u.JobUSD = a.JobSpent })
	}
	return a, err
}
