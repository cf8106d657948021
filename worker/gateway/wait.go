package gateway

import (
	"context"
	"time"

	"assay/internal/ledger"
)

// wait is the time since a proxy first had to hold a request that is still not answered.
type wait struct {
	since time.Time
	cause string
}

// Waiting says why the proxy's request is held. If that lasts, the run's status shows it.
func (p *Proxy) Waiting(cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wait.cause == "" {
		p.wait.since = time.Now()
	}
	p.wait.cause = cause
}

// waitingAnyway is [Proxy.Waiting] for a cause that says less than any other.
func (p *Proxy) waitingAnyway(cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wait.cause == "" {
		p.wait = wait{time.Now(), cause}
	}
}

func (p *Proxy) endWait() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.wait = wait{}
}

// Warn tells the attempt's log and the worker's user of a failure that is being tried again.
func (p *Proxy) Warn(text string) {
	p.terms.Attempt.Logf("%s", text)
	if p.gateway.Warn != nil {
		p.gateway.Warn(text)
	}
}

// noteLedger takes the result of a call to the ledger.
func (p *Proxy) noteLedger(err error) {
	p.ledgerMu.Lock()
	defer p.ledgerMu.Unlock()
	p.ledgerFailures.Note(err)
}

// showWaits keeps the ledger told of the wait, for as long as a request is held.
func (p *Proxy) showWaits() {
	ticker := time.NewTicker(ledger.WaitRefresh)
	defer ticker.Stop()
	for {
		select {
		case <-p.life.Done():
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		w, held := p.wait, p.waiting > 0
		p.mu.Unlock()
		if w.cause != "" && held {
			ctx, cancel := context.WithTimeout(p.life, ledgerTimeout)
			_ = p.ledger.NoteWait(ctx, p.terms.Attempt.Job, time.Since(w.since), w.cause) // the held request tells of an outage
			cancel()
		}
	}
}
