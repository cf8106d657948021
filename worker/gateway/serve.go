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

const statusOverloaded = 529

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
	_ = json.NewEncoder(w).Encode(map[string]any{"type": "error", "error": map[string]string{"type": kind, "message": message}})
}

// until returns a context that ends with either.
func until(a, b context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(a)
	stop := context.AfterFunc(b, cancel)
	return ctx, func() { stop(); cancel() }
}

// forward sends a request until the API takes it. The subject never sees a rate limit: it only waits.
// An error means that nothing was written.
func (p *Pass) forward(w http.ResponseWriter, r *http.Request, req request) error {
	held, stopHolding := until(p.stopped, r.Context())
	defer stopHolding()
	sending, stopSending := until(p.life, r.Context())
	defer stopSending()
	isTurn := r.URL.Path == messagesPath && r.Header.Get(agentHeader) == ""
	release := p.hold()
	if isTurn && p.terms.BeforeTurn != nil {
		if err := p.terms.BeforeTurn(sending, req.turn); err != nil {
			if release(); sending.Err() == nil {
				p.stop(err)
			}
			return err
		}
	}
	for refusals := 0; ; refusals++ {
		err := p.admit(held)
		if release(); err != nil {
			return err
		}
		began := p.now()
		p.update(func(u *Usage) { u.InFlight++ })
		wait, err := p.exchange(sending, w, r, req, isTurn, refusals)
		p.update(func(u *Usage) { u.InFlight-- })
		if wait == 0 {
			p.gateway.limiter.release(err == nil)
			return err
		}
		p.update(func(u *Usage) { u.Waited += p.now().Sub(began) })
		release = p.hold()
		p.throttle(held, wait)
		p.gateway.limiter.release(false)
	}
}

func (p *Pass) throttle(ctx context.Context, wait time.Duration) {
	if p.terms.Rehearsal == nil && p.gateway.Books.Throttle(ctx, wait) == nil {
		return // admit waits, as every worker's does
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}

// exchange sends the request once. It returns how long to wait if the API pushed back, and else 0.
func (p *Pass) exchange(ctx context.Context, w http.ResponseWriter, r *http.Request, req request, isTurn bool, refusals int) (time.Duration, error) {
	resp, err := p.upstream.send(ctx, r, req.body)
	if err != nil {
		cause := p.upstream.scrub(err.Error())
		p.terms.Attempt.Logf("the model's API did not answer: %s", cause)
		refuse(w, http.StatusBadGateway, "api_error", cause)
		return 0, nil
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusOK {
		p.relay(w, resp, req, isTurn)
		return 0, nil
	}
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	said := p.upstream.scrub(string(data))
	p.terms.Attempt.Logf("the model's API answered %d: %.500s", resp.StatusCode, said)
	if fatal := fatalAnswer(resp.StatusCode, said, req.model); fatal != nil && r.URL.Path == messagesPath {
		p.stop(fatal)
		return 0, fatal
	}
	if resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode == statusOverloaded {
		return backoff(resp.Header.Get("Retry-After"), refusals), nil
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(max(resp.StatusCode, http.StatusBadRequest)) // no redirect is passed on
	_, _ = io.WriteString(w, said)
	return 0, nil
}
