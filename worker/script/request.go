package script

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Request is what a script decides by. Whatever its API, it has the form of a request to Messages.
type Request struct {
	// API is [proto.APIMessages], [proto.APIResponses] or [proto.APIChat].
	API string `json:"-"`
	// Header and Body are as they were sent.
	Header http.Header `json:"-"`
	Body   []byte      `json:"-"`
	Model  string
	Stream bool
	// System is text, or a list of blocks. It includes the messages of the roles system and developer in Responses and Chat.
	System   json.RawMessage
	Messages []Message
	// Tools includes those that the history adds.
	Tools []Tool
}

// Tool is a tool that the model is offered.
type Tool struct {
	// Name is NAMESPACE__NAME for a tool in a namespace, and tool_search for the search of Responses.
	Name, Description string
	Schema            struct {
		Properties map[string]any
		Required   []string
	} `json:"input_schema"`
	// FreeForm says that it takes text, which a call has as its "input".
	FreeForm  bool   `json:"-"`
	Namespace string `json:"-"`
}

// Message is one message of the history. Its content is text, or a list of blocks.
type Message struct {
	Role    string
	Content json.RawMessage
}

// Call is a use of a tool.
type Call struct {
	Tool  string
	Input map[string]any
	// Result is the text that the tool answered, for a call in the history.
	Result string
}

// arguments is never nil, which would be sent as null.
func (c Call) arguments() object {
	input := object{}
	maps.Copy(input, c.Input)
	return input
}

func toolUse(id string, c Call) object {
	return object{"type": "tool_use", "id": id, "name": c.Tool, "input": c.arguments()}
}

// Session identifies the conversation. It stays the same when that is resumed, and is empty if the request does not say.
func (r Request) Session() string {
	var body struct {
		Key string `json:"prompt_cache_key"`
	}
	_ = json.Unmarshal(r.Body, &body)
	return cmp.Or(r.Header.Get("X-Claude-Code-Session-Id"), r.Header.Get("Session-Id"), r.Header.Get("X-Session-Id"), body.Key)
}

type block struct {
	Type, ID, Name, Text string
	Input                map[string]any
	Answers              string `json:"tool_use_id"`
	Content              json.RawMessage
}

func blocksOf(content json.RawMessage) (blocks []block) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return []block{{Text: text}}
	}
	_ = json.Unmarshal(content, &blocks)
	return blocks
}

func textOf(contents ...json.RawMessage) string {
	var texts []string
	for _, content := range contents {
		for _, b := range blocksOf(content) {
			if b.Text != "" {
				texts = append(texts, b.Text)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// Text returns the system prompt and the text of all messages, without tool calls and their results.
func (r Request) Text() string {
	contents := []json.RawMessage{r.System}
	for _, m := range r.Messages {
		contents = append(contents, m.Content)
	}
	return textOf(contents...)
}

// Calls returns the tool calls in the history, oldest first.
func (r Request) Calls() []Call {
	var calls []Call
	place := map[string]int{}
	for _, m := range r.Messages {
		for _, b := range blocksOf(m.Content) {
			if b.Type == "tool_use" {
				place[b.ID] = len(calls)
				calls = append(calls, Call{Tool: b.Name, Input: b.Input})
			} else if i, ok := place[b.Answers]; ok && b.Type == "tool_result" {
				calls[i].Result = textOf(b.Content)
			}
		}
	}
	return calls
}

// tool returns the offered tool of that name, or one that is no more than its name.
func (r Request) tool(name string) Tool {
	if i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return r.Tools[i]
	}
	return Tool{Name: name}
}
