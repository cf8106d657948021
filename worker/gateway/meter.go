package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"sync"

	"assay/proto"
)

// meter reads the usage that a response states. Later figures replace earlier ones. It is safe for concurrent use.
type meter struct {
	id, model string
	price     *proto.Price

	mu sync.Mutex
	reading
}

// reading is what a response has shown so far.
type reading struct {
	usage usage
	// started says that its input was stated, final that its output was stated at the end, and ended that it is whole.
	started, final, ended bool
	// streamed counts the bytes of generated text, and hidden the tokens of thinking that the API only estimates.
	streamed, hidden int64
	// failure is an error event in the stream.
	failure []byte
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Lifetimes  struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Region string `json:"inference_geo"`
}

// prompt counts all the tokens that were read.
func (u usage) prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// add takes a later statement, which may leave out or zero what an earlier one had.
func (u *usage) add(later usage) {
	u.Input, u.Output = cmp.Or(later.Input, u.Input), cmp.Or(later.Output, u.Output)
	u.CacheRead, u.CacheWrite = cmp.Or(later.CacheRead, u.CacheRead), cmp.Or(later.CacheWrite, u.CacheWrite)
	u.Lifetimes.Hour, u.Region = cmp.Or(later.Lifetimes.Hour, u.Lifetimes.Hour), cmp.Or(later.Region, u.Region)
}

// line reads one line of an event stream, and reports whether that was a sign of life.
func (m *meter) line(line []byte) bool {
	data, isEvent := bytes.CutPrefix(line, []byte("data:"))
	return isEvent && m.event(data)
}

// event reads an event, or a whole message that was not streamed. Every one but a ping is a sign of life.
func (m *meter) event(data []byte) (alive bool) {
	var e struct {
		Type    string
		Usage   *usage
		Message struct{ Usage usage }
		Delta   struct {
			Text, Thinking string
			PartialJSON    string `json:"partial_json"`
			Hidden         int64  `json:"estimated_tokens"`
		}
	}
	if json.Unmarshal(data, &e) != nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	switch e.Type {
	case "message_start":
		m.usage.add(e.Message.Usage)
	case "content_block_delta":
		m.streamed += int64(len(e.Delta.Text) + len(e.Delta.Thinking) + len(e.Delta.PartialJSON))
		m.hidden += e.Delta.Hidden
	case "message_delta", "message":
		if e.Usage != nil {
			m.usage.add(*e.Usage)
			m.final = e.Usage.Output > 0 || m.streamed == 0
		}
		m.ended = e.Type == "message"
	case "message_stop":
		m.ended = true
	case "error":
		m.failure = bytes.Clone(data)
	}
	m.started = m.usage.prompt() > 0
	return e.Type != "ping"
}

func (m *meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reading
}

// bytesPerToken estimates the tokens that the API has not stated.
const bytesPerToken = 4

// spend is what the response has cost so far. The size of the request stands in for an input that was never stated.
func (m *meter) spend(requestBytes int) *proto.Spend {
	r := m.read()
	if !r.final {
		r.usage.Output = max(r.usage.Output, r.streamed/bytesPerToken+r.hidden)
	}
	if !r.started {
		r.usage.Input = int64(requestBytes/bytesPerToken) + 1
	}
	u := r.usage
	s := &proto.Spend{
		Id: m.id, Model: m.model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
		Estimated: !r.final || !r.started, Usd: cost(u, m.price),
	}
	if r.started {
		u.Output = 0
		s.InputUsd = new(cost(u, m.price))
	}
	return s
}

// cost is in dollars. A long prompt raises the price of all the request's tokens, and the surcharges multiply.
func cost(u usage, p *proto.Price) float64 {
	hour := min(u.Lifetimes.Hour, u.CacheWrite)
	in := float64(u.Input)*p.GetInput() + float64(u.CacheRead)*p.GetCacheRead() +
		float64(u.CacheWrite-hour)*p.GetCacheWrite() + float64(hour)*p.GetCacheWrite_1H()
	out := float64(u.Output) * p.GetOutput()
	if above := p.GetLongAbove(); above > 0 && u.prompt() > above {
		in, out = in*p.LongInputFactor, out*p.LongOutputFactor
	}
	if u.Region == "us" {
		return (in + out) * cmp.Or(p.GetUsFactor(), proto.USFactor) / 1e6
	}
	return (in + out) / 1e6
}
