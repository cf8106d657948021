package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"assay/internal/transcript"
	"assay/worker/attempt"
)

// completeLimit ends a request that the API leaves hanging.
const completeLimit = 15 * time.Minute

// Complete asks a model one question of the worker's own, metered and held to the budget as a subject's is.
func (g *Gateway) Complete(ctx context.Context, a *attempt.Attempt, model, prompt string, maxTokens int) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, completeLimit)
	defer cancel()
	pass, err := g.Open(ctx, Terms{Attempt: a, Models: []string{model}})
	if err != nil {
		return "", err
	}
	defer pass.Close()
	// A stream states its input at once, so even a reply that is cut is charged.
	body, _ := json.Marshal(map[string]any{"model": model, "max_tokens": maxTokens, "stream": true, "messages": []map[string]string{{"role": "user", "content": prompt}}})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, messagesPath, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header.Set("X-Api-Key", pass.Token)
	req.Header.Set("Anthropic-Version", "2023-06-01")
	reply := &heldReply{header: http.Header{}}
	pass.ServeHTTP(reply, req)
	var text strings.Builder
	for line := range strings.Lines(reply.String()) {
		var event struct {
			Type  string
			Delta struct{ Text string }
		}
		if data, ok := strings.CutPrefix(line, "data:"); ok && json.Unmarshal([]byte(data), &event) == nil {
			if text.WriteString(event.Delta.Text); event.Type == "message_stop" {
				return text.String(), nil
			}
		}
	}
	said := reply.String()
	return "", cmp.Or(pass.Err(), attempt.Lost(transcript.ReasonAPIError, "the model gave no whole reply: %s", said[max(0, len(said)-500):]))
}

// heldReply is a response kept in memory.
type heldReply struct {
	bytes.Buffer
	header http.Header
}

func (r *heldReply) Header() http.Header { return r.header }
func (r *heldReply) WriteHeader(int)     {}
