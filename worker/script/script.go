// Package script is a Messages API whose answers are scripted. Rehearsals and tests talk to it in
// place of the model.
package script

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
)

// Request is what a script decides by.
type Request struct {
	Header   http.Header `json:"-"`
	Model    string
	Stream   bool
	Messages []Message
	Tools    []Tool
}

// Tool is a tool that the model is offered.
type Tool struct {
	Name   string
	Schema struct {
		Properties map[string]any
		Required   []string
	} `json:"input_schema"`
}

// Message is one message of the history. Its content is text, or a list of blocks.
type Message struct {
	Role    string
	Content json.RawMessage
}

// Session identifies the conversation. It stays the same when that is resumed.
func (r Request) Session() string { return r.Header.Get("X-Claude-Code-Session-Id") }

// Calls returns the tool calls in the history, oldest first.
func (r Request) Calls() []Call {
	var calls []Call
	for _, m := range r.Messages {
		var blocks []struct {
			Type, Name string
			Input      map[string]any
		}
		_ = json.Unmarshal(m.Content, &blocks) // plain text has none
		for _, b := range blocks {
			if b.Type == "tool_use" {
				calls = append(calls, Call{b.Name, b.Input})
			}
		}
	}
	return calls
}

// Call is a use of a tool.
type Call struct {
	Tool  string
	Input map[string]any
}

// Reply is a scripted answer: text and tool calls, or an error.
type Reply struct {
	Text  string
	Calls []Call
	// Input and Output are the tokens that it states; 1,000 and 50 if zero.
	Input, Output int64
	// Model is the one that it says it is; the one asked for if empty.
	Model string
	// Stall stops the answer in the middle, until the client gives up.
	Stall bool
	// Stop is its stop reason, such as "refusal", if not the usual one.
	Stop string
	// Thinking has the tokens that each frame of hidden thinking estimates. The frames come first, with a Pause before each.
	Thinking []int64
	Pause    time.Duration
	// Region is where it says that it was served. NoUsage leaves its usage out, as some proxies do.
	Region  string
	NoUsage bool

	// Status, if set, makes it an error of this type and code, with Text as its message.
	// A type without a status is an error event, which takes the place of a stream's end.
	Status               int
	ErrorType, ErrorCode string
	RetryAfter           string
}

// Model is a script, and the [http.Handler] that serves it. It may be called concurrently.
type Model func(context.Context, Request) Reply

type object = map[string]any

func (m Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := Request{Header: r.Header}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil || !strings.HasSuffix(r.URL.Path, "/v1/messages") {
		http.NotFound(w, r)
		return
	}
	reply := m(r.Context(), req)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Status != 0:
		w.Header().Set("Retry-After", reply.RetryAfter)
		w.WriteHeader(reply.Status)
		_ = json.NewEncoder(w).Encode(reply.failure())
	case req.Stream:
		reply.stream(w, req.Model)
	case !reply.Stall:
		_ = json.NewEncoder(w).Encode(reply.message(req.Model))
	}
	if reply.Stall {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (r Reply) failure() object {
	failure := object{"type": r.ErrorType, "message": r.Text}
	if r.ErrorCode != "" {
		failure["details"] = object{"error_code": r.ErrorCode}
	}
	return object{"type": "error", "error": failure}
}

func (r Reply) usage(output int64) object {
	if r.NoUsage {
		return nil
	}
	return object{"input_tokens": cmp.Or(r.Input, 1000), "output_tokens": output, "inference_geo": cmp.Or(r.Region, "global")}
}

func (r Reply) message(model string) object {
	blocks, stop := []object{}, "end_turn"
	if r.Text != "" || len(r.Calls) == 0 {
		blocks = append(blocks, object{"type": "text", "text": r.Text})
	}
	for _, call := range r.Calls {
		input := object{}
		maps.Copy(input, call.Input)
		blocks, stop = append(blocks, object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": call.Tool, "input": input}), "tool_use"
	}
	return object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": cmp.Or(r.Model, model), "content": blocks,
		"stop_reason": cmp.Or(r.Stop, stop), "stop_sequence": nil, "usage": r.usage(cmp.Or(r.Output, 50)),
	}
}

func (r Reply) stream(w http.ResponseWriter, model string) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	whole := r.message(model)
	start := maps.Clone(whole)
	start["content"], start["stop_reason"], start["usage"] = []object{}, nil, r.usage(1)
	send("message_start", object{"message": start})
	first := 0
	if len(r.Thinking) > 0 {
		first = 1
		send("content_block_start", object{"index": 0, "content_block": object{"type": "thinking", "thinking": "", "signature": ""}})
		for _, tokens := range r.Thinking {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(r.Pause)
			send("content_block_delta", object{"index": 0, "delta": object{"type": "thinking_delta", "thinking": "", "estimated_tokens": tokens}})
		}
		send("content_block_delta", object{"index": 0, "delta": object{"type": "signature_delta", "signature": rand.Text()}})
		send("content_block_stop", object{"index": 0})
	}
	for n, block := range whole["content"].([]object) {
		i := first + n
		empty, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": block["text"]}
		if block["type"] == "tool_use" {
			input, _ := json.Marshal(block["input"])
			empty, delta = maps.Clone(block), object{"type": "input_json_delta", "partial_json": string(input)}
			empty["input"] = object{}
		}
		send("content_block_start", object{"index": i, "content_block": empty})
		if r.Stall {
			return
		}
		send("content_block_delta", object{"index": i, "delta": delta})
		send("content_block_stop", object{"index": i})
	}
	if r.ErrorType != "" {
		send("error", r.failure())
		return
	}
	send("message_delta", object{"delta": object{"stop_reason": whole["stop_reason"], "stop_sequence": nil}, "usage": whole["usage"]})
	send("message_stop", object{})
}
