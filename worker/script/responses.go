package script

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"time"
)

// responsesAPI is OpenAI's Responses API.
type responsesAPI struct{ openAI }

const toolSearch = "tool_search"

func (responsesAPI) read(r *Request) error {
	var body struct {
		Model               string
		Stream              bool
		Instructions, Input json.RawMessage
		Tools               []definition
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Stream, r.System = body.Model, body.Stream, body.Instructions
	r.addTools("", body.Tools)
	var items []struct {
		invocation
		Type, Role, Namespace string
		CallID                string `json:"call_id"`
		Content, Output       json.RawMessage
		Tools                 []definition
	}
	if json.Unmarshal(body.Input, &items) != nil { // it may be text alone
		r.addMessage("user", body.Input)
	}
	for _, item := range items {
		r.addTools("", item.Tools)
		switch {
		case strings.HasSuffix(item.Type, "_call"):
			item.Name = cmp.Or(item.Name, strings.TrimSuffix(item.Type, "_call"))
			r.addCall(item.CallID, item.Namespace, item.invocation)
		case strings.HasSuffix(item.Type, "_output"):
			r.addResult(item.CallID, textOf(item.Output))
		case item.Role != "":
			r.addMessage(item.Role, item.Content)
		}
	}
	return nil
}

func callItem(tool Tool, call Call) object {
	item := object{"id": "fc_" + rand.Text(), "call_id": "call_" + rand.Text(), "status": "completed"}
	name := tool.Name
	if tool.Namespace != "" {
		item["namespace"], name = tool.Namespace, strings.TrimPrefix(name, qualified(tool.Namespace, ""))
	}
	switch {
	case tool.Name == toolSearch:
		item["type"], item["execution"], item["arguments"] = "tool_search_call", "client", call.arguments()
	case tool.FreeForm:
		item["type"], item["name"], item["input"] = "custom_tool_call", name, call.Input["input"]
	default:
		item["type"], item["name"], item["arguments"] = "function_call", name, string(encode(call.arguments()))
	}
	return item
}

func (a responsesAPI) whole(req Request, r Reply) object {
	items := []object{}
	if r.Text != "" || len(r.Calls) == 0 {
		items = append(items, object{
			"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "status": "completed",
			"content": []object{{"type": "output_text", "text": r.Text, "annotations": []object{}}},
		})
	}
	for _, call := range r.Calls {
		items = append(items, callItem(req.tool(call.Tool), call))
	}
	response := object{
		"id": "resp_" + rand.Text(), "object": "response", "created_at": time.Now().Unix(), "model": r.Model, "status": "completed",
		"output": items, "usage": a.usage(r, "input", "output"),
	}
	if r.Stop != "" {
		reason := map[string]string{"max_tokens": "max_output_tokens", "refusal": "content_filter"}[r.Stop]
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": cmp.Or(reason, r.Stop)}
	}
	return response
}

func (a responsesAPI) stream(w http.ResponseWriter, req Request, r Reply) {
	sent := 0
	next := func(kind string, event object) {
		event["sequence_number"] = sent
		sent++
		send(w, "response."+kind, event)
	}
	whole := a.whole(req, r)
	start := maps.Clone(whole)
	start["status"], start["output"], start["usage"], start["incomplete_details"] = "in_progress", []object{}, nil, nil
	next("created", object{"response": start})
	for i, item := range whole["output"].([]object) {
		empty, kind, delta := maps.Clone(item), "", any(nil)
		switch item["type"] {
		case "message":
			empty["content"], kind, delta = []object{}, "output_text", r.Text
		case "function_call":
			empty["arguments"], kind, delta = "", "function_call_arguments", item["arguments"]
		case "custom_tool_call":
			empty["input"], kind, delta = "", "custom_tool_call_input", item["input"]
		}
		empty["status"] = "in_progress"
		next("output_item.added", object{"output_index": i, "item": empty})
		if r.Stall {
			return
		}
		if kind != "" {
			next(kind+".delta", object{"output_index": i, "content_index": 0, "item_id": item["id"], "delta": delta})
		}
		next("output_item.done", object{"output_index": i, "item": item})
	}
	if r.ErrorType != "" {
		start["status"], start["error"] = "failed", object{"code": cmp.Or(r.ErrorCode, r.ErrorType), "message": r.Text}
		whole = start
	}
	next(whole["status"].(string), object{"response": whole})
}
