package script

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// chatAPI is OpenAI's Chat Completions API.
type chatAPI struct{ openAI }

func (chatAPI) read(r *Request) error {
	var body struct {
		Model    string
		Stream   bool
		Tools    []definition
		Messages []struct {
			Message
			CallID string `json:"tool_call_id"`
			Calls  []struct {
				ID               string
				Function, Custom invocation
			} `json:"tool_calls"`
		}
	}
	err := json.Unmarshal(r.Body, &body)
	r.Model, r.Stream = body.Model, body.Stream
	r.addTools("", body.Tools)
	for _, m := range body.Messages {
		if m.Role == "tool" {
			r.addResult(m.CallID, textOf(m.Content))
			continue
		}
		r.addMessage(m.Role, m.Content)
		for _, call := range m.Calls {
			if call.Custom.Name != "" {
				call.Function = call.Custom
			}
			r.addCall(call.ID, "", call.Function)
		}
	}
	return err
}

func (chatAPI) message(req Request, r Reply) (message object, finish string) {
	message, finish = object{"role": "assistant", "content": r.Text}, "stop"
	var calls []object
	for i, call := range r.Calls {
		kind, sent := "function", object{"name": call.Tool, "arguments": string(encode(call.arguments()))}
		if req.tool(call.Tool).FreeForm {
			kind, sent = "custom", object{"name": call.Tool, "input": call.Input["input"]}
		}
		calls = append(calls, object{"index": i, "id": "call_" + rand.Text(), "type": kind, kind: sent})
		message["tool_calls"], finish = calls, "tool_calls"
	}
	return message, cmp.Or(map[string]string{"max_tokens": "length", "refusal": "content_filter"}[r.Stop], r.Stop, finish)
}

func (a chatAPI) whole(req Request, r Reply) object {
	message, finish := a.message(req, r)
	return object{
		"id": "chatcmpl-" + rand.Text(), "object": "chat.completion", "created": time.Now().Unix(), "model": r.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish}}, "usage": a.usage(r, "prompt", "completion"),
	}
}

// stream states its usage only if the request asks for it, as the real API does.
func (a chatAPI) stream(w http.ResponseWriter, req Request, r Reply) {
	chunk := a.whole(req, r)
	chunk["object"] = "chat.completion.chunk"
	usage := chunk["usage"]
	next := func(usage any, choices ...object) {
		chunk["usage"], chunk["choices"] = usage, append([]object{}, choices...)
		fmt.Fprintf(w, "data: %s\n\n", encode(chunk))
	}
	next(nil, object{"index": 0, "delta": object{"role": "assistant", "content": ""}})
	if r.Stall {
		return
	}
	message, finish := a.message(req, r)
	next(nil, object{"index": 0, "delta": message})
	if r.ErrorType != "" {
		fmt.Fprintf(w, "data: %s\n\n", encode(a.failure(r)))
		return
	}
	next(nil, object{"index": 0, "delta": object{}, "finish_reason": finish})
	var asked struct {
		Options struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
	_ = json.Unmarshal(req.Body, &asked)
	if asked.Options.Usage && !r.NoUsage {
		next(usage)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
