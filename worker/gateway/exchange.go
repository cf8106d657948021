package gateway

import (
	"bufio"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"assay/internal/retry"
	"assay/proto"
	"assay/worker/gateway/dialect"
)

// answer is all that the API said to a request. The subject gets none of it before its end, so that
// an answer which fails halfway has started no tool, and can be asked for again.
type answer struct {
	status                  int
	contentType, retryAfter string
	body                    []byte
	problem                 dialect.Problem
}

func (p *Proxy) failed(message string) answer {
	return answer{status: http.StatusBadGateway, body: p.dialect.ErrorBody(http.StatusBadGateway, message)}
}

// exchange sends a request once, and meters it. An error has stopped the proxy.
func (p *Proxy) exchange(ctx context.Context, r *http.Request, req request) (answer, error) {
	m := &meter{id: rand.Text(), model: p.agent.PriceName(req.Model), dialect: p.dialect, requestBytes: len(req.Body)}
	p.update(func(*Usage) { m.cachedShare = p.cachedShare })
	paid := p.terms.Rehearsal == nil && req.Billed
	if paid {
		m.price = p.terms.Attempt.Job.Budget.GetPrices()[m.model]
		if m.price == nil {
			return answer{}, p.halt(handBack(ReasonNoPrice, true,
				"the run has no price for %s, so no budget can be enforced; add it under prices: and repeat the command", m.model))
		}
		p.announce(m.spend())
	}
	resp, err := p.upstream.send(ctx, p.dialect, r, req.Body)
	if err != nil {
		if paid && neverSent(err) {
			p.record(&proto.Spend{Id: m.id, Unbilled: true})
		}
		return p.failed("the model's API did not answer: " + p.upstream.scrub(err.Error())), nil
	}
	defer resp.Body.Close()
	a := answer{status: resp.StatusCode, contentType: resp.Header.Get("Content-Type"), retryAfter: resp.Header.Get("Retry-After")}
	if a.status != http.StatusOK {
		if paid {
			p.record(&proto.Spend{Id: m.id, Unbilled: true})
		}
		a.body, _ = io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		a.body = []byte(p.upstream.scrub(string(a.body)))
		return a, nil
	}
	isStream := strings.HasPrefix(a.contentType, "text/event-stream")
	if isStream {
		a.body = p.readStream(resp.Body, m)
	} else {
		a.body, err = io.ReadAll(io.LimitReader(resp.Body, maxRequest))
		m.event(a.body)
	}
	if !req.Billed {
		return a, nil
	}
	got := m.read()
	whole := got.Failure == nil && (got.Ended || (!isStream && err == nil))
	if got.started() {
		p.update(func(*Usage) { p.cachedShare = float64(got.Usage.CacheRead) / float64(got.Usage.Prompt()) })
	}
	// The total is recorded before the subject sees the answer, so that its next request meets the true balance.
	if got.billable() || whole {
		p.settle(m.spend(), req.IsTurn && whole)
	} else if paid && got.Failure != nil {
		p.record(&proto.Spend{Id: m.id, Unbilled: true})
	}
	switch {
	case got.Failure != nil:
		return answer{status: got.Status, body: []byte(p.upstream.scrub(string(got.Failure)))}, nil
	case !whole:
		return p.failed("the model's answer was cut off"), nil
	case paid && !(got.started() && got.Final):
		return a, p.halt(handBack(ReasonUnmetered, true, "the API at %s answered without saying how many tokens it used, so no budget "+
			"can be enforced; set %s to one that passes the usage on. Its answer began: %.200q",
			p.upstream.Endpoint(), ProviderOf(p.agent).variable("URL"), p.upstream.scrub(string(a.body))))
	}
	return a, nil
}

// recordEvery is how much of an answer's estimate is missing from the ledger, at most, if the worker is killed.
const recordEvery = time.Second

// readStream reads an answer to its end, and meanwhile keeps the ledger's estimate of its cost current.
func (p *Proxy) readStream(body io.Reader, m *meter) (stream []byte) {
	reading, done := context.WithCancel(context.Background())
	var recording sync.WaitGroup
	defer recording.Wait()
	defer done()
	begun := make(chan struct{})
	recording.Go(func() { p.keepRecording(reading, begun, m) })
	begin := sync.OnceFunc(func() { close(begun) })
	for lines := bufio.NewReader(io.LimitReader(body, maxRequest)); ; {
		line, err := lines.ReadBytes('\n')
		stream = append(stream, line...)
		if m.line(line) {
			p.update(func(*Usage) {})
		}
		got := m.read()
		if got.billable() {
			begin()
		}
		if err != nil || got.Failure != nil || (got.Ended && strings.TrimSpace(string(line)) == "") {
			return stream
		}
	}
}

// keepRecording writes an answer's input as soon as the answer begins, and then its output as that grows.
func (p *Proxy) keepRecording(ctx context.Context, begun <-chan struct{}, m *meter) {
	select {
	case <-ctx.Done():
		return
	case <-begun:
	}
	for recorded := int64(-1); ctx.Err() == nil; retry.Sleep(ctx, recordEvery) {
		if s := m.spend(); s.Estimated && s.Output > recorded {
			p.recordEstimate(s)
			recorded = s.Output
		}
	}
}
