// Package messages is the dialect of Anthropic's Messages API.
package messages

import (
	"bytes"
	"encoding/json"
	"net/http"

	"assay/worker/gateway/dialect"
)

const (
	messagesPath    = "/v1/messages"
	countPath       = "/v1/messages/count_tokens"
	workspaceHeader = "Anthropic-Workspace-Id"
)

// Dialect is a [dialect.Dialect].
type Dialect struct{}

// Route opens the endpoints for a message and for counting its tokens.
func (Dialect) Route(r *http.Request) (dialect.Route, bool) {
	billed := r.URL.Path == messagesPath
	route := dialect.Route{Billed: billed, IsTurn: billed && dialect.IsTurn(r.Header)}
	return route, r.Method == http.MethodPost && (billed || r.URL.Path == countPath)
}

var forwarded = []string{
	"Accept", "Anthropic-Version", "Anthropic-Beta", "User-Agent", "X-App", "X-Claude-Code-Session-Id", "X-Claude-Code-Agent-Id",
}

// Forward sends a key as X-Api-Key.
func (Dialect) Forward(out, from *http.Request, c dialect.Credential) {
	if from.URL.Query().Get("beta") == "true" {
		out.URL.RawQuery = "beta=true"
	}
	dialect.CopyHeaders(out.Header, from.Header, forwarded...)
	if c.Workspace != "" {
		out.Header.Set(workspaceHeader, c.Workspace)
	}
	if c.Bearer {
		out.Header.Set("Authorization", "Bearer "+c.Secret)
	} else if c.Secret != "" {
		out.Header.Set("X-Api-Key", c.Secret)
	}
}

// Ask makes one user message.
func (Dialect) Ask(q dialect.Question) *http.Request {
	message := map[string]any{
		"model": q.Model, "max_tokens": q.MaxTokens, "stream": true, "messages": []map[string]string{{"role": "user", "content": q.Prompt}},
	}
	if q.System != "" {
		message["system"] = q.System
	}
	body, _ := json.Marshal(message)
	req, _ := http.NewRequest(http.MethodPost, messagesPath, bytes.NewReader(body))
	req.Header.Set("Anthropic-Version", "2023-06-01")
	return req
}
