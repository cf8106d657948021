package gateway

import (
	"cmp"
	"context"
	"crypto/subtle"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"assay/internal/retry"
	"assay/worker/gateway/dialect"
)

const maxRequest = 32 << 20

// request is one that the dialect lets through.
type request struct {
	dialect.Request
	dialect.Route
}

// ServeHTTP answers the subject.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if subtle.ConstantTimeCompare([]byte(token), []byte(p.Token)) != 1 || !p.begin() {
		p.refuse(w, http.StatusUnauthorized, "this token is not valid")
		return
	}
	defer p.requests.Done()
	route, open := p.dialect.Route(r)
	if !open {
		p.refuse(w, http.StatusNotFound, "this endpoint is not open")
		return
	}
	// Closing the proxy must also end a request whose subject neither sends nor reads.
	defer context.AfterFunc(p.life, func() {
		_, _ = http.NewResponseController(w).SetReadDeadline(time.Now()), http.NewResponseController(w).SetWriteDeadline(time.Now())
	})()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	req := request{Route: route}
	if err == nil {
		req.Request, err = p.dialect.Vet(body, p.terms.Models, p.terms.Hides)
	}
	if err != nil {
		p.terms.Attempt.Logf("the gateway refused a request: %v", err)
		p.refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if err := p.forward(w, r, req); err != nil {
		p.refuse(w, http.StatusForbidden, err.Error())
	}
}

// begin counts a request, unless the proxy has stopped.
func (p *Proxy) begin() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped.Err() != nil {
		return false
	}
	p.requests.Add(1)
	return true
}

func (p *Proxy) refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", strconv.FormatBool(status >= http.StatusInternalServerError))
	w.WriteHeader(status)
	_, _ = w.Write(p.dialect.ErrorBody(status, message))
}

// until returns a context that ends with either.
func until(a, b context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(a)
	stop := context.AfterFunc(b, cancel)
	return ctx, func() { stop(); cancel() }
}

// forward sends a request until the API takes it. The subject never sees a rate limit or an overload: it only waits.
// An error means that nothing was written.
func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, req request) error {
	waiting, stopWaiting := until(p.stopped, r.Context())
	defer stopWaiting()
	sending, stopSending := until(p.life, r.Context())
	defer stopSending()
	defer p.endWait()
	if req.IsTurn && p.terms.BeforeTurn != nil {
		resume := p.pauseClock()
		err := p.terms.BeforeTurn(sending, req.Turn)
		resume()
		if err != nil && sending.Err() == nil {
			p.stop(err)
		}
		if err != nil {
			return err
		}
	}
	for refusals := 0; ; refusals++ {
		a, err := p.sendOnce(waiting, sending, r, req)
		if err != nil {
			return err
		}
		if !a.problem.RateLimited {
			a.write(w)
			return nil
		}
		p.Waiting(a.describe())
		p.throttle(waiting, backoff(a.retryAfter, refusals))
	}
}

// sendOnce waits for the request's turn, and sends it. Only the time of an answer that succeeds is the subject's.
func (p *Proxy) sendOnce(waiting, sending context.Context, r *http.Request, req request) (answer, error) {
	resume := p.pauseClock()
	err := p.waitToSend(waiting)
	resume()
	if err != nil {
		return answer{}, err
	}
	began, waited := p.now(), p.Usage().Waited
	p.update(func(u *Usage) { u.InFlight++ })
	a, err := p.exchange(sending, r, req)
	p.limiter.release(err == nil && a.status == http.StatusOK)
	p.update(func(u *Usage) {
		u.InFlight--
		if err == nil && a.status != http.StatusOK && sending.Err() == nil {
			u.Waited = max(u.Waited, waited+p.now().Sub(began))
		}
	})
	if err != nil || a.status == http.StatusOK {
		return a, err
	}
	a.problem = p.dialect.Problem(a.status, a.body)
	p.terms.Attempt.Logf("%s", a.describe())
	if fatal := a.fatal(ProviderOf(p.agent), req.Model); fatal != nil && req.Billed {
		return a, p.halt(fatal)
	}
	return a, nil
}

func (p *Proxy) throttle(ctx context.Context, wait time.Duration) {
	defer p.pauseClock()()
	if p.terms.Rehearsal == nil && p.ledger.ThrottleProvider(ctx, p.agent.ProviderName(), wait) == nil {
		return // waitToSend waits, as every worker's does
	}
	retry.Sleep(ctx, wait)
}

func (a answer) write(w http.ResponseWriter) {
	if a.status == http.StatusOK {
		w.Header().Set("Content-Type", a.contentType)
	} else {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(max(a.status, http.StatusBadRequest)) // no redirect is passed on
	}
	_, _ = w.Write(a.body)
}
