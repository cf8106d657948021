package gateway

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// ServeHTTP answers the subject.
func (p *Pass) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token := r.Header.Get("X-Api-Key")
	if token == "" {
		token = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(p.Token)) != 1 || !p.begin() {
		refuse(w, http.StatusUnauthorized, "authentication_error", "this token is not valid")
		return
	}
	defer p.requests.Done()
	if r.Method != http.MethodPost || (r.URL.Path != messagesPath && r.URL.Path != countPath) {
		refuse(w, http.StatusNotFound, "not_found_error", "only the messages endpoints are open")
		return
	}
	// Closing the pass must also end a request whose subject neither sends nor reads.
	defer context.AfterFunc(p.life, func() {
		_, _ = http.NewResponseController(w).SetReadDeadline(time.Now()), http.NewResponseController(w).SetWriteDeadline(time.Now())
	})()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	var req request
	if err == nil {
		req, err = vet(body, p.terms)
	}
	if err != nil {
		p.terms.Attempt.Logf("the gateway refused a request: %v", err)
		refuse(w, http.StatusBadRequest, "invalid_request_error", err.Error())
		return
	}
	if err := p.forward(w, r, req); err != nil {
		refuse(w, http.StatusForbidden, "permission_error", err.Error())
	}
}

// begin counts a request, unless the pass has stopped.
func (p *Pass) begin() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped.Err() != nil {
		return false
	}
	p.requests.Add(1)
	return true
}

func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", strconv.FormatBool(status >= http.StatusInternalServerError))
	w.WriteHeader(status)
	_, _ = w.Write(errorBody(kind, message))
}

func errorBody(kind, message string) []byte {
	body, _ := json.Marshal(map[string]any{"type": "error", "error": map[string]string{"type": kind, "message": message}})
	return body
}

// until returns a context that ends with either.
func until(a, b context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(a)
	stop := context.AfterFunc(b, cancel)
	return ctx, func() { stop(); cancel() }
}

// forward sends a request until the API takes it. The subject never sees a rate limit or an overload: it only waits.
// An error means that nothing was written.
func (p *Pass) forward(w http.ResponseWriter, r *http.Request, req request) error {
	held, stopHolding := until(p.stopped, r.Context())
	defer stopHolding()
	sending, stopSending := until(p.life, r.Context())
	defer stopSending()
	defer p.endWait()
	isTurn := r.URL.Path == messagesPath && r.Header.Get(agentHeader) == ""
	if isTurn && p.terms.BeforeTurn != nil {
		release := p.hold()
		err := p.terms.BeforeTurn(sending, req.turn)
		release()
		if err != nil && sending.Err() == nil {
			p.stop(err)
		}
		if err != nil {
			return err
		}
	}
	for refusals := 0; ; refusals++ {
		a, err := p.sendOnce(held, sending, r, req, isTurn)
		if err != nil {
			return err
		}
		if !a.pushesBack() {
			a.write(w)
			return nil
		}
		p.Waiting(a.describe())
		p.throttle(held, backoff(a.retryAfter, refusals))
	}
}

// sendOnce waits for the request's turn, and sends it. Only the time of an answer that succeeds is the subject's.
func (p *Pass) sendOnce(held, sending context.Context, r *http.Request, req request, isTurn bool) (answer, error) {
	release := p.hold()
	err := p.admit(held)
	release()
	if err != nil {
		return answer{}, err
	}
	began, waited := p.now(), p.Usage().Waited
	p.update(func(u *Usage) { u.InFlight++ })
	a, err := p.exchange(sending, r, req, isTurn)
	p.gateway.limiter.release(err == nil && a.status == http.StatusOK)
	p.update(func(u *Usage) {
		u.InFlight--
		if err == nil && a.status != http.StatusOK && sending.Err() == nil {
			u.Waited = max(u.Waited, waited+p.now().Sub(began))
		}
	})
	if err != nil || a.status == http.StatusOK {
		return a, err
	}
	p.terms.Attempt.Logf("%s", a.describe())
	if fatal := a.fatal(req.model); fatal != nil && r.URL.Path == messagesPath {
		return a, p.halt(fatal)
	}
	return a, nil
}

func (p *Pass) throttle(ctx context.Context, wait time.Duration) {
	defer p.hold()()
	if p.terms.Rehearsal == nil && p.gateway.Books.Throttle(ctx, wait) == nil {
		return // admit waits, as every worker's does
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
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
