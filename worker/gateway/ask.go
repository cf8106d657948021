package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/attempt"
)

// askSilence ends a request that the API leaves hanging. Waiting out a rate limit does not count.
const askSilence = 10 * time.Minute

// ReplyTokens is a [Question]'s limit that leaves room for thinking, which some models always do and which counts within it.
const ReplyTokens = 16_000

// Question is one that the worker itself puts to a model.
type Question struct {
	Model, System, Prompt string
	MaxTokens             int
}

// Reply is a model's text, and the API's reason why it stopped.
type Reply struct{ Text, Stop string }

// Ask is metered and held to the budget as a subject's request is. Its error is that of the attempt.
func (p *Pass) Ask(ctx context.Context, q Question) (Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go p.cancelWhenSilent(ctx, cancel)
	// A stream states its input at once, so even a reply that is cut is charged.
	message := map[string]any{"model": q.Model, "max_tokens": q.MaxTokens, "stream": true, "messages": []map[string]string{{"role": "user", "content": q.Prompt}}}
	if q.System != "" {
		message["system"] = q.System
	}
	body, _ := json.Marshal(message)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, messagesPath, bytes.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	req.Header.Set("X-Api-Key", p.Token)
	req.Header.Set("Anthropic-Version", "2023-06-01")
	response := &heldResponse{header: http.Header{}}
	p.ServeHTTP(response, req)
	said := response.String()
	if reply, whole := readStream(said); whole {
		return reply, nil
	}
	cause := fmt.Errorf("the model gave no whole reply: %s", said[max(0, len(said)-500):])
	return Reply{}, cmp.Or[error](p.Err(), &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: transcript.ReasonAPIError, Err: cause, Wait: 2 * time.Second})
}

func (p *Pass) cancelWhenSilent(ctx context.Context, cancel func()) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if time.Since(p.Usage().Active) > askSilence {
			cancel()
		}
	}
}

func readStream(stream string) (reply Reply, whole bool) {
	var text strings.Builder
	for line := range strings.Lines(stream) {
		var event struct {
			Type  string
			Delta struct {
				Text string
				Stop string `json:"stop_reason"`
			}
		}
		if data, ok := strings.CutPrefix(line, "data:"); ok && json.Unmarshal([]byte(data), &event) == nil {
			text.WriteString(event.Delta.Text)
			if reply.Stop = cmp.Or(event.Delta.Stop, reply.Stop); event.Type == "message_stop" {
				reply.Text = text.String()
				return reply, true
			}
		}
	}
	return Reply{}, false
}

// heldResponse is kept in memory.
type heldResponse struct {
	bytes.Buffer
	header http.Header
}

func (r *heldResponse) Header() http.Header { return r.header }
func (r *heldResponse) WriteHeader(int)     {}
