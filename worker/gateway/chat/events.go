package chat

import (
	"bytes"
	"cmp"
	"encoding/json"

	"assay/worker/gateway/dialect"
	"assay/worker/gateway/openai"
)

// chunk is an event, whose choices have a Delta, or a whole answer, whose choices have a Message.
type chunk struct {
	Error   *json.RawMessage
	Usage   *openai.Usage
	Choices []struct {
		Delta, Message dialect.Object
		Stop           string `json:"finish_reason"`
	}
}

// Read takes every chunk for a sign of life. Some servers state the usage so far in each, so it is final only after the reason to stop.
func (Dialect) Read(r *dialect.Reading, data []byte) (alive bool) {
	var c chunk
	if string(bytes.TrimSpace(data)) == "[DONE]" {
		r.Ended = true
	} else if json.Unmarshal(data, &c) != nil {
		return false
	}
	for _, choice := range c.Choices {
		add(r, choice.Delta)
		add(r, choice.Message)
		r.Stop, r.Ended = cmp.Or(choice.Stop, r.Stop), choice.Delta == nil && choice.Message != nil
	}
	if c.Usage != nil {
		r.Usage = c.Usage.Priced()
	}
	if r.Ended || (c.Usage != nil && r.Stop != "") {
		r.Final = r.Usage.Prompt() > 0 && (r.Usage.Output > 0 || r.Streamed == 0)
	}
	r.Finished = r.Stop == "stop"
	if c.Error != nil {
		openai.Fail(r, *c.Error)
	} else {
		r.Begun = true
	}
	return true
}

func add(r *dialect.Reading, message dialect.Object) {
	text := message.String("content")
	generated := len(text) + len(cmp.Or(message.String("reasoning_content"), message.String("reasoning")))
	calls, _ := message.List("tool_calls")
	for _, call := range calls {
		generated += len(call.Object("function").String("arguments")) + len(call.Object("custom").String("input"))
	}
	r.Text, r.Streamed = append(r.Text, text...), r.Streamed+int64(generated)
}
