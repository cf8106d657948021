package messages

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"assay/worker/gateway/dialect"
)

// Vet also refuses the settings that cost more than the list price.
func (Dialect) Vet(body []byte, models []string, hides func(string) bool) (dialect.Request, error) {
	var r dialect.Request
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(body, &fields); err != nil {
		return r, fmt.Errorf("the body is not a JSON object: %w", err)
	}
	_ = json.Unmarshal(fields["model"], &r.Model)
	if !slices.Contains(models, r.Model) {
		return r, fmt.Errorf("this arm may not call the model %q", r.Model)
	}
	for _, key := range []string{"mcp_servers", "container", "speed"} {
		if value := string(fields[key]); value != "" && value != "null" && value != "[]" && value != `"standard"` {
			return r, fmt.Errorf("%s is not allowed", key)
		}
	}
	var tools []map[string]any
	var messages []any
	if fields["tools"] != nil && json.Unmarshal(fields["tools"], &tools) != nil {
		return r, errors.New("tools is not a list of objects")
	}
	for _, tool := range tools {
		if kind := tool["type"]; kind != nil && kind != "custom" {
			return r, fmt.Errorf("a tool of type %v is not allowed", kind)
		}
	}
	if json.Unmarshal(fields["messages"], &messages) != nil || hasRemoteSource(messages) {
		return r, errors.New("messages must be a list, and name no URL or stored file as a source")
	}
	if hides != nil && len(tools) > 0 {
		fields["tools"] = withoutHidden(fields["tools"], hides)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(fields)
	r.Turn, r.Body = dialect.Turn{Messages: len(messages), Answered: answered(messages)}, out.Bytes()
	return r, err
}

// withoutHidden leaves the other tools as they were written: the order of a schema's keys reaches the model.
func withoutHidden(list json.RawMessage, hides func(string) bool) json.RawMessage {
	var tools []json.RawMessage
	_ = json.Unmarshal(list, &tools)
	var kept [][]byte
	for _, raw := range tools {
		var tool struct{ Name string }
		_ = json.Unmarshal(raw, &tool)
		if !hides(tool.Name) {
			kept = append(kept, raw)
		}
	}
	return slices.Concat([]byte("["), bytes.Join(kept, []byte(",")), []byte("]"))
}

// answered returns the calls whose results follow the model's latest message.
func answered(messages []any) (ids []string) {
	for _, m := range slices.Backward(messages) {
		message, _ := m.(map[string]any)
		if message["role"] == "assistant" {
			break
		}
		blocks, _ := message["content"].([]any)
		for _, b := range blocks {
			block, _ := b.(map[string]any)
			if id, ok := block["tool_use_id"].(string); ok {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// hasRemoteSource looks through content blocks, but not into a tool's input, which is the model's own text.
func hasRemoteSource(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, hasRemoteSource)
	case map[string]any:
		source, _ := v["source"].(map[string]any)
		return source["type"] == "url" || source["type"] == "file" || hasRemoteSource(source["content"]) || hasRemoteSource(v["content"])
	}
	return false
}
