// Package openai is what the dialects of OpenAI's two APIs, Responses and Chat Completions, have in common.
package openai

import (
	"bytes"
	"net/http"

	"assay/worker/gateway/dialect"
)

// Common is the part of a [dialect.Dialect] that is the same for both.
type Common struct{}

// Route opens one billed endpoint.
func Route(r *http.Request, path string) (dialect.Route, bool) {
	return dialect.Route{Billed: true, IsTurn: dialect.IsTurn(r.Header)}, r.Method == http.MethodPost && r.URL.Path == path
}

// forwarded lacks OpenAI-Organization and OpenAI-Project, by which the subject would choose who pays.
var forwarded = []string{
	"Accept", "User-Agent", "Openai-Beta", "Originator", "Session-Id", "Thread-Id", "X-Client-Request-Id", "X-Codex-", "X-Openai-",
	"X-Session-Id", "X-Session-Affinity", "X-Initiator", "X-Interaction-Type",
}

// Forward sends any key as a bearer token.
func (Common) Forward(out, from *http.Request, c dialect.Credential) {
	dialect.CopyHeaders(out.Header, from.Header, forwarded...)
	if c.Secret != "" {
		out.Header.Set("Authorization", "Bearer "+c.Secret)
	}
}

// Ask returns the streamed request for a question, given the API's keys for the messages and for the limit on tokens.
func Ask(q dialect.Question, path, messagesKey, limitKey string) *http.Request {
	messages := []map[string]string{{"role": "system", "content": q.System}, {"role": "user", "content": q.Prompt}}
	if q.System == "" {
		messages = messages[1:]
	}
	body := dialect.Encode(map[string]any{"model": q.Model, "stream": true, "store": false, messagesKey: messages, limitKey: q.MaxTokens})
	req, _ := http.NewRequest(http.MethodPost, path, bytes.NewReader(body))
	return req
}

// Usage is what either API states.
type Usage struct {
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	InputDetails  cache `json:"input_tokens_details"`
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	PromptDetails cache `json:"prompt_tokens_details"`
	Total         int64 `json:"total_tokens"`
}

type cache struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

// Priced takes the cached tokens out of the input. Some servers count reasoning only in the total, and bill it as output.
func (u Usage) Priced() dialect.Usage {
	input := max(u.Input, u.Prompt)
	read, write := max(u.InputDetails.Read, u.PromptDetails.Read), max(u.InputDetails.Write, u.PromptDetails.Write)
	output := max(u.Output, u.Completion, u.Total-input)
	return dialect.Usage{Input: max(0, input-read-write), CacheRead: read, CacheWrite: write, Output: output}
}
