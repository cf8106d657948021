package messages

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"assay/worker/gateway/dialect"
)

// Vet also refuses the settings that cost more than the list price.
func (Dialect) Vet(body []byte, models []string, hides func(string) bool) (dialect.Request, error) {
	fields, err := dialect.Parse(body, models)
	if err != nil {
		return dialect.Request{}, err
	}
	// The last two are a router's, for searching the web and for falling back to other models.
	for _, key := range []string{"mcp_servers", "container", "speed", "plugins", "models"} {
		if value := string(fields[key]); fields.Has(key) && value != "[]" && value != `"standard"` {
			return dialect.Request{}, fmt.Errorf("%s is not allowed", key)
		}
	}
	var history []any
	if json.Unmarshal(fields["messages"], &history) != nil || hasRemoteSource(history) {
		return dialect.Request{}, errors.New("messages must be a list, and name no URL or stored file as a source")
	}
	d := &dialect.Digest{Hides: hides}
	system, _ := fields.Parts("system") // the API refuses what is malformed
	for _, block := range system {
		d.Tell(block.String("text"))
	}
	if err := errors.Join(vetTools(d, fields), readMessages(d, fields)); err != nil {
		return dialect.Request{}, err
	}
	return d.Request(fields, fields.Object("output_config").String("effort")), nil
}

func vetTools(d *dialect.Digest, fields dialect.Object) error {
	tools, err := fields.List("tools")
	if len(tools) == 0 {
		return err
	}
	kept := []dialect.Object{}
	for _, tool := range tools {
		if tool.Has("type") && tool.String("type") != "custom" {
			return fmt.Errorf("a tool of type %s is not allowed", tool["type"])
		}
		if d.Offer(tool.String("name"), tool.String("description"), tool.True("defer_loading")) {
			kept = append(kept, tool)
		}
	}
	fields.Set("tools", kept)
	return nil
}

func readMessages(d *dialect.Digest, fields dialect.Object) error {
	messages, err := fields.List("messages")
	for _, message := range messages {
		d.Next(message.String("role") == "assistant")
		blocks, _ := message.Parts("content")
		for _, block := range blocks {
			d.Tell(block.String("text"))
			if !block.Has("tool_use_id") {
				continue
			}
			d.Answer(block.String("tool_use_id"))
			if dropHiddenReferences(d, block) {
				message.Set("content", blocks)
				fields.Set("messages", messages)
			}
		}
	}
	return err
}

// dropHiddenReferences takes hidden tools out of what a tool search found, since the API refuses a reference to a tool that it lacks.
func dropHiddenReferences(d *dialect.Digest, result dialect.Object) (dropped bool) {
	found, _ := result.List("content")
	kept := slices.DeleteFunc(found, func(b dialect.Object) bool { return b.Has("tool_name") && d.Hidden(b.String("tool_name")) })
	if len(kept) == len(found) {
		return false
	}
	result.Set("content", kept)
	return true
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
