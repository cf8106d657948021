// Package script is a model whose answers are scripted. Rehearsals and tests talk to it in place of the real one.
// One script answers the Messages, Responses and Chat Completions APIs.
package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"assay/proto"
)

// Reply is a scripted answer: text and tool calls, or an error.
type Reply struct {
	Text  string
	Calls []Call
	// Input and Output are the tokens that it states; 1,000 and 50 if zero.
	Input, Output int64
	// Cached and CacheWrite are the tokens read from the cache and written to it, besides Input. Reasoning is a part of Output.
	Cached, CacheWrite, Reasoning int64
	// Model is the one that it says it is; the one asked for if empty.
	Model string
	// Stall stops the answer in the middle, until the client gives up.
	Stall bool
	// Stop is its stop reason, if not the usual one. Each API has its own word for "max_tokens" and "refusal".
	Stop string
	// Thinking has the tokens that each frame of hidden thinking estimates. The frames come first, with a Pause before each.
	// Only Messages has them.
	Thinking []int64
	Pause    time.Duration
	// Region is where it says that it was served. NoUsage leaves its usage out, as some proxies do.
	Region  string
	NoUsage bool

	// Status, if set, makes it an error of this type and code, with Text as its message.
	// A type without a status is an error event, which takes the place of a stream's end.
	Status               int
	ErrorType, ErrorCode string
	RetryAfter           string
}

// Model is a script, and the [http.Handler] that serves it. It may be called concurrently.
type Model func(context.Context, Request) Reply

type object = map[string]any

// api is the form that requests and replies have in one API.
type api interface {
	// read fills a request from its Body.
	read(*Request) error
	failure(Reply) object
	whole(Request, Reply) object
	stream(http.ResponseWriter, Request, Reply)
}

func apiAt(path string) (string, api) {
	switch {
	case strings.HasSuffix(path, "/v1/messages"):
		return proto.APIMessages, messagesAPI{}
	case strings.HasSuffix(path, "/responses"):
		return proto.APIResponses, responsesAPI{}
	case strings.HasSuffix(path, "/chat/completions"):
		return proto.APIChat, chatAPI{}
	}
	return "", nil
}

func (m Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, api := apiAt(r.URL.Path)
	body, err := io.ReadAll(r.Body)
	req := Request{API: name, Header: r.Header, Body: body}
	if err != nil || api == nil || api.read(&req) != nil {
		http.NotFound(w, r)
		return
	}
	reply := m(r.Context(), req)
	reply.Model, reply.Input, reply.Output = cmp.Or(reply.Model, req.Model), cmp.Or(reply.Input, 1000), cmp.Or(reply.Output, 50)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Status != 0:
		w.Header().Set("Retry-After", reply.RetryAfter)
		w.WriteHeader(reply.Status)
		_ = json.NewEncoder(w).Encode(api.failure(reply))
	case req.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		api.stream(w, req, reply)
	case !reply.Stall:
		_ = json.NewEncoder(w).Encode(api.whole(req, reply))
	}
	if reply.Stall {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// send writes a named event.
func send(w io.Writer, kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
}
