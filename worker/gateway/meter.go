package gateway

import (
	"bytes"
	"crypto/rand"
	"encoding/json"

	"assay/proto"
)

// meter reads the usage that a response states. Later figures replace earlier ones.
type meter struct {
	id, model string
	price     *proto.Price
	usage     usage
	// started says that usage was stated, final that it was stated at the end, and ended that the response is whole.
	started, final, ended bool
	// streamed counts the bytes of generated text.
	streamed int
	// refusal is the type of an error event in the stream.
	refusal string
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Lifetimes  struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
}

func newMeter(model string, price *proto.Price) *meter {
	return &meter{id: rand.Text(), model: model, price: price}
}

// line reads one line of an event stream.
func (m *meter) line(line []byte) {
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		m.event(data)
	}
}

// event reads an event, or a whole message that was not streamed.
func (m *meter) event(data []byte) {
	var e struct {
		Type    string
		Usage   json.RawMessage
		Message struct{ Usage json.RawMessage }
		Error   struct{ Type string }
		Delta   struct {
			Text, Thinking string
			PartialJSON    string `json:"partial_json"`
		}
	}
	if json.Unmarshal(data, &e) != nil {
		return
	}
	switch e.Type {
	case "message_start":
		m.started = json.Unmarshal(e.Message.Usage, &m.usage) == nil
	case "content_block_delta":
		m.streamed += len(e.Delta.Text) + len(e.Delta.Thinking) + len(e.Delta.PartialJSON)
	case "message_delta", "message":
		if json.Unmarshal(e.Usage, &m.usage) == nil {
			m.started, m.final = true, true
		}
		m.ended = e.Type == "message"
	case "message_stop":
		m.ended = true
	case "error":
		m.refusal = e.Error.Type
	}
}

// bytesPerToken estimates the output of a response that was cut before it stated it.
const bytesPerToken = 4

func (m *meter) spend() *proto.Spend {
	u, p := m.usage, m.price
	if !m.final {
		u.Output = max(u.Output, int64(m.streamed/bytesPerToken))
	}
	hour := min(u.Lifetimes.Hour, u.CacheWrite)
	return &proto.Spend{
		Id: m.id, Model: m.model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Estimated: !m.final,
		Usd: (float64(u.Input)*p.GetInput() + float64(u.Output)*p.GetOutput() + float64(u.CacheRead)*p.GetCacheRead() +
			float64(u.CacheWrite-hour)*p.GetCacheWrite() + float64(hour)*p.GetCacheWrite_1H()) / 1e6,
	}
}
