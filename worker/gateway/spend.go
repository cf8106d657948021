package gateway

import (
	"context"

	"assay/proto"
)

// ledgerContext outlives the proxy, since what was spent must be recorded however the attempt ends.
func (p *Proxy) ledgerContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(p.life), ledgerTimeout)
}

// announce notes a request that is about to be sent, so that it is charged even if nothing more is ever heard of it.
func (p *Proxy) announce(estimate *proto.Spend) {
	ctx, cancel := p.ledgerContext()
	defer cancel()
	defer p.pauseClock()()
	p.noteLedger(p.ledger.AddRequest(ctx, p.terms.Attempt.Job, estimate))
}

// recordEstimate writes what an answer under way has cost. If that fails, a later figure takes its place.
func (p *Proxy) recordEstimate(s *proto.Spend) {
	if p.terms.Rehearsal != nil {
		return
	}
	ctx, cancel := p.ledgerContext()
	defer cancel()
	p.noteLedger(p.ledger.AddSpend(ctx, p.terms.Attempt.Job, s))
}

// settle counts an answer that has ended, whole or not.
func (p *Proxy) settle(s *proto.Spend, turn bool) {
	p.update(func(u *Usage) {
		u.USD, u.Tokens = u.USD+s.Usd, u.Tokens+s.Tokens()
		if turn {
			u.Turns++
		}
	})
	if turn && p.terms.AfterTurn != nil {
		p.terms.AfterTurn(s)
	}
	if p.terms.Rehearsal == nil {
		p.terms.Attempt.AddSpend(s)
		p.record(s)
	}
}

// record writes spend to the ledger. If that fails, no further request is sent until it has succeeded.
func (p *Proxy) record(s *proto.Spend) {
	p.mu.Lock()
	p.unrecorded = append(p.unrecorded, s)
	p.mu.Unlock()
	ctx, cancel := p.ledgerContext()
	defer cancel()
	defer p.pauseClock()()
	p.noteLedger(p.flush(ctx))
}

func (p *Proxy) flush(ctx context.Context) error {
	p.mu.Lock()
	pending := p.unrecorded
	p.unrecorded = nil
	p.mu.Unlock()
	for i, s := range pending {
		if err := p.ledger.AddSpend(ctx, p.terms.Attempt.Job, s); err != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.unrecorded = append(p.unrecorded, pending[i:]...)
			return err
		}
	}
	return nil
}

// chargeUnanswered charges the requests of the job that were sent and never answered. None may be in flight.
func (p *Proxy) chargeUnanswered() error {
	if p.terms.Rehearsal != nil {
		return nil
	}
	ctx, cancel := p.ledgerContext()
	defer cancel()
	if err := p.flush(ctx); err != nil {
		return err
	}
	return p.ledger.ChargeUnanswered(ctx, p.terms.Attempt.Job)
}
