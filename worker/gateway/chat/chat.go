// Package chat is the dialect of OpenAI's Chat Completions API, which most other vendors and local servers also have.
package chat

import (
	"cmp"
	"net/http"
	"strings"

	"assay/worker/gateway/dialect"
	"assay/worker/gateway/openai"
)

const path = "/v1/chat/completions"

// Dialect is a [dialect.Dialect].
type Dialect struct{ openai.Common }

// Route opens the endpoint for a completion.
func (Dialect) Route(r *http.Request) (dialect.Route, bool) { return openai.Route(r, path) }

// Ask makes one user message.
func (Dialect) Ask(q dialect.Question) *http.Request {
	return openai.Ask(q, path, "messages", "max_completion_tokens")
}

// settings has OpenAI's, and from top_k on those that clients send to other servers for sampling and thinking.
var settings = strings.Fields(`messages max_tokens max_completion_tokens frequency_penalty presence_penalty logit_bias logprobs seed stop
	response_format reasoning_effort verbosity
	top_k min_p repetition_penalty thinking thinking_budget enable_thinking reasoningSummary chat_template_args chat_template_kwargs usage`)

// Vet also refuses the settings that cost more than the list price, and has a stream state its usage.
func (Dialect) Vet(body []byte, models []string, hides func(string) bool) (dialect.Request, error) {
	fields, err := openai.Parse(body, models, settings)
	if err != nil {
		return dialect.Request{}, err
	}
	d := &dialect.Digest{Hides: hides}
	tools, err := openai.VetTools(d, fields, "", false)
	if err := cmp.Or(err, vetMessages(d, fields)); err != nil {
		return dialect.Request{}, err
	}
	if tools == 0 { // the API refuses an empty list, and these settings without one
		delete(fields, "tools")
		delete(fields, "tool_choice")
		delete(fields, "parallel_tool_calls")
	}
	if fields.True("stream") {
		fields.Set("stream_options", map[string]bool{"include_usage": true})
	}
	return d.Request(fields, cmp.Or(fields.String("reasoning_effort"), fields.Object("reasoning").String("effort"))), nil
}

func vetMessages(d *dialect.Digest, fields dialect.Object) error {
	messages, err := fields.List("messages")
	for _, message := range messages {
		text, err := openai.VetContent(message, "content")
		if err != nil {
			return err
		}
		role := message.String("role")
		d.Next(role == "assistant")
		if role == "tool" {
			d.Answer(message.String("tool_call_id"))
		} else {
			d.Tell(text)
		}
	}
	return err
}
