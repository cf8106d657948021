// Package responses is the dialect of OpenAI's Responses API.
package responses

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"assay/worker/gateway/dialect"
	"assay/worker/gateway/openai"
)

const path = "/v1/responses"

// Dialect is a [dialect.Dialect].
type Dialect struct{ openai.Common }

// Route leaves /v1/responses/compact closed. A client of a custom provider has its history summarized by an ordinary request.
func (Dialect) Route(r *http.Request) (dialect.Route, bool) { return openai.Route(r, path) }

// Ask makes one user message.
func (Dialect) Ask(q dialect.Question) *http.Request {
	return openai.Ask(q, path, "input", "max_output_tokens")
}

var settings = strings.Fields(`input instructions include text max_output_tokens max_tool_calls truncation
	context_management client_metadata`)

// Vet also refuses whatever is stored at the API, and the settings that cost more than the list price.
func (Dialect) Vet(body []byte, models []string, hides func(string) bool) (dialect.Request, error) {
	fields, err := openai.Parse(body, models, settings)
	if err != nil {
		return dialect.Request{}, err
	}
	d := &dialect.Digest{Hides: hides}
	d.Tell(fields.String("instructions"))
	_, err = openai.VetTools(d, fields, "", false)
	if err := cmp.Or(err, vetInput(d, fields)); err != nil {
		return dialect.Request{}, err
	}
	return d.Request(fields, fields.Object("reasoning").String("effort")), nil
}

func vetInput(d *dialect.Digest, fields dialect.Object) error {
	if text := fields.String("input"); text != "" {
		d.Tell(text)
		return nil
	}
	items, err := fields.List("input")
	if len(items) == 0 {
		return err
	}
	for _, item := range items {
		if err := vetItem(d, item); err != nil {
			return err
		}
	}
	fields.Set("input", items)
	return nil
}

func vetItem(d *dialect.Digest, item dialect.Object) error {
	kind, role := item.String("type"), item.String("role")
	if kind == "" && role != "" {
		kind = "message"
	}
	text, errContent := openai.VetContent(item, "content")
	_, errOutput := openai.VetContent(item, "output")
	_, errTools := openai.VetTools(d, item, "", kind == "tool_search_output")
	switch kind {
	case "message", "agent_message":
		d.Next(role == "assistant")
		d.Tell(text)
	case "function_call", "custom_tool_call", "tool_search_call", "reasoning", "compaction", "context_compaction":
		d.Next(true)
	case "function_call_output", "custom_tool_call_output", "tool_search_output":
		d.Next(false)
		d.Answer(item.String("call_id"))
	case "additional_tools", "compaction_trigger":
	default:
		return fmt.Errorf("an input item of type %q is not allowed", kind)
	}
	return cmp.Or(errContent, errOutput, errTools)
}
