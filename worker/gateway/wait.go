package gateway

import (
	"context"
	"time"

	"assay/internal/ledger"
	"assay/internal/retry"
)

// wait is the time since a request that is still not answered first had to wait.
type wait struct {
	since time.Time
	cause string
}

// Waiting says why the proxy's request waits. If that lasts, the run's status shows it.
func (p *Proxy) Waiting(cause string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wait.cause == "" {
		p.wait.since = time.Now()
	}
	p.wait.cause = cause
}

// waitingByDefault is [Proxy.Waiting] for a cause that says less than any other.
func (p *Proxy) waitingByDefault(cause string) {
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

// showWaits keeps the ledger told of the wait, for as long as a request waits.
func (p *Proxy) showWaits() {
	for p.life.Err() == nil {
		retry.Sleep(p.life, ledger.WaitRefresh)
		p.mu.Lock()
		w, waiting := p.wait, p.waiting > 0
		p.mu.Unlock()
		if w.cause != "" && waiting {
			ctx, cancel := context.WithTimeout(p.life, ledgerTimeout)
			_ = p.ledger.NoteWait(ctx, p.terms.Attempt.Job, time.Since(w.since), w.cause) // the request that waits reports an outage
			cancel()
		}
	}
}
