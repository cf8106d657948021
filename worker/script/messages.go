package script

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"time"
)

// messagesAPI is Anthropic's Messages API, whose form a [Request] has.
type messagesAPI struct{}

func (messagesAPI) read(r *Request) error { return json.Unmarshal(r.Body, r) }

func (messagesAPI) failure(r Reply) object {
	failure := object{"type": r.ErrorType, "message": r.Text}
	if r.ErrorCode != "" {
		failure["details"] = object{"error_code": r.ErrorCode}
	}
	return object{"type": "error", "error": failure}
}

func (messagesAPI) usage(r Reply, output int64) object {
	if r.NoUsage {
		return nil
	}
	usage := object{"input_tokens": r.Input, "output_tokens": output, "inference_geo": cmp.Or(r.Region, "global")}
	if r.Cached+r.CacheWrite > 0 {
		usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"] = r.Cached, r.CacheWrite
	}
	return usage
}

func (a messagesAPI) whole(_ Request, r Reply) object {
	blocks, stop := []object{}, "end_turn"
	if r.Text != "" || len(r.Calls) == 0 {
		blocks = append(blocks, object{"type": "text", "text": r.Text})
	}
	for _, call := range r.Calls {
		blocks, stop = append(blocks, toolUse("toolu_"+rand.Text(), call)), "tool_use"
	}
	return object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": r.Model, "content": blocks,
		"stop_reason": cmp.Or(r.Stop, stop), "stop_sequence": nil, "usage": a.usage(r, r.Output),
	}
}

func (a messagesAPI) stream(w http.ResponseWriter, req Request, r Reply) {
	whole := a.whole(req, r)
	start := maps.Clone(whole)
	start["content"], start["stop_reason"], start["usage"] = []object{}, nil, a.usage(r, 1)
	send(w, "message_start", object{"message": start})
	first := 0
	if len(r.Thinking) > 0 {
		first = 1
		send(w, "content_block_start", object{"index": 0, "content_block": object{"type": "thinking", "thinking": "", "signature": ""}})
		for _, tokens := range r.Thinking {
			_ = http.NewResponseController(w).Flush()
			time.Sleep(r.Pause)
			send(w, "content_block_delta", object{"index": 0, "delta": object{"type": "thinking_delta", "thinking": "", "estimated_tokens": tokens}})
		}
		send(w, "content_block_delta", object{"index": 0, "delta": object{"type": "signature_delta", "signature": rand.Text()}})
		send(w, "content_block_stop", object{"index": 0})
	}
	for n, block := range whole["content"].([]object) {
		i := first + n
		empty, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": block["text"]}
		if block["type"] == "tool_use" {
			empty, delta = maps.Clone(block), object{"type": "input_json_delta", "partial_json": string(encode(block["input"]))}
			empty["input"] = object{}
		}
		send(w, "content_block_start", object{"index": i, "content_block": empty})
		if r.Stall {
			return
		}
		send(w, "content_block_delta", object{"index": i, "delta": delta})
		send(w, "content_block_stop", object{"index": i})
	}
	if r.ErrorType != "" {
		send(w, "error", a.failure(r))
		return
	}
	send(w, "message_delta", object{"delta": object{"stop_reason": whole["stop_reason"], "stop_sequence": nil}, "usage": whole["usage"]})
	send(w, "message_stop", object{})
}
