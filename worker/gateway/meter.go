package gateway

import (
	"bytes"
	"cmp"
	"net/http"
	"sync"

	"assay/proto"
	"assay/worker/gateway/dialect"
)

// meter reads the usage that a response states. It is safe for concurrent use.
type meter struct {
	id, model string
	price     *proto.Price
	dialect   dialect.Dialect
	// requestBytes and cachedShare stand in for an input that was never stated.
	requestBytes int
	cachedShare  float64

	mu sync.Mutex
	reading
}

type reading struct{ dialect.Reading }

// started reports whether the response has stated its input.
func (r reading) started() bool { return r.Usage.Prompt() > 0 }

// billable reports whether the API has begun work that it charges for. Responses and Chat state their input only at the end,
// and may report a rate limit in a stream that has begun.
func (r reading) billable() bool {
	return r.started() || r.Streamed+r.Hidden > 0 || r.Begun && r.Status != http.StatusTooManyRequests
}

// line reads one line of an event stream, and reports whether that was a sign of life.
func (m *meter) line(line []byte) bool {
	data, isEvent := bytes.CutPrefix(line, []byte("data:"))
	return isEvent && m.event(data)
}

// event reads an event, or a whole answer that was not streamed.
func (m *meter) event(data []byte) (alive bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.dialect.Read(&m.Reading, data)
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}

// bytesPerToken estimates the tokens that the API has not stated.
const bytesPerToken = 4

// spend is what the response has cost so far.
func (m *meter) spend() *proto.Spend {
	r := m.read()
	started := r.started()
	if !r.Final {
		r.Usage.Output = max(r.Usage.Output, r.Streamed/bytesPerToken+r.Hidden)
	}
	if !started {
		tokens := int64(m.requestBytes/bytesPerToken) + 1
		r.Usage.CacheRead = int64(float64(tokens) * m.cachedShare)
		r.Usage.Input = tokens - r.Usage.CacheRead
	}
	u := r.Usage
	s := &proto.Spend{
		Id: m.id, Model: m.model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
		Estimated: !r.Final || !started, Usd: cost(u, m.price),
	}
	if started {
		u.Output = 0
		s.InputUsd = new(cost(u, m.price))
	}
	return s
}

// cost is in dollars. A long prompt raises the price of all the request's tokens, and the surcharges multiply.
func cost(u dialect.Usage, p *proto.Price) float64 {
	hour := min(u.CacheWriteHour, u.CacheWrite)
	in := float64(u.Input)*p.GetInput() + float64(u.CacheRead)*p.GetCacheRead() +
		float64(u.CacheWrite-hour)*p.GetCacheWrite() + float64(hour)*p.GetCacheWrite_1H()
	out := float64(u.Output) * p.GetOutput()
	if above := p.GetLongAbove(); above > 0 && u.Prompt() > above {
		in, out = in*p.LongInputFactor, out*p.LongOutputFactor
	}
	if u.Region == "us" {
		return (in + out) * cmp.Or(p.GetUsFactor(), proto.USFactor) / 1e6
	}
	return (in + out) / 1e6
}
