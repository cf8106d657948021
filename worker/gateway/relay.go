package gateway

import (
	"bufio"
	"io"
	"net/http"
	"strings"

	"assay/proto"
)

// relay streams an answer to the subject and meters it. The input is recorded as soon as it is
// stated, in case the worker dies, and the total before the subject sees the end, so that its next
// request meets the true balance.
func (p *Pass) relay(w http.ResponseWriter, resp *http.Response, req request, isTurn bool) {
	var price *proto.Price
	if p.terms.Rehearsal == nil {
		price = p.terms.Attempt.Job.Budget.GetPrices()[req.model]
	}
	m, settled := newMeter(req.model, price), false
	settle := func() {
		if !settled && m.started {
			settled = true
			p.settle(m.spend(), isTurn && m.ended)
		}
	}
	defer settle()
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") {
		data, _ := io.ReadAll(io.LimitReader(resp.Body, maxRequest))
		m.event(data)
		settle()
		_, _ = w.Write(data)
		return
	}
	for lines := bufio.NewReader(resp.Body); ; {
		line, err := lines.ReadBytes('\n')
		wasStarted, streamed := m.started, m.streamed
		switch m.line(line); {
		case m.ended:
			settle()
		case m.started && !wasStarted:
			p.record(m.spend())
		case m.streamed > streamed: // pings alone are no sign of life
			p.update(func(*Usage) {})
		case m.refusal != "":
			line = []byte(p.upstream.scrub(string(line)))
		}
		if _, writeErr := w.Write(line); err != nil || writeErr != nil {
			return
		}
		if lines.Buffered() == 0 {
			_ = http.NewResponseController(w).Flush()
		}
	}
}

func (p *Pass) settle(s *proto.Spend, turn bool) {
	p.update(func(u *Usage) {
		if u.USD, u.Tokens = u.USD+s.Usd, u.Tokens+s.Tokens(); turn {
			u.Turns++
		}
	})
	if p.terms.Rehearsal == nil {
		p.terms.Attempt.AddSpend(s)
	}
	p.record(s)
}
