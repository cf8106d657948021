package script

import (
	"cmp"
	"encoding/json"
)

// openAI is what Responses and Chat Completions have in common.
type openAI struct{}

func (openAI) failure(r Reply) object {
	return object{"error": object{"type": r.ErrorType, "code": cmp.Or(r.ErrorCode, r.ErrorType), "message": r.Text, "param": nil}}
}

// usage takes the API's words for input and output. The input includes the cache.
func (openAI) usage(r Reply, in, out string) object {
	if r.NoUsage {
		return nil
	}
	input := r.Input + r.Cached + r.CacheWrite
	return object{
		in + "_tokens": input, in + "_tokens_details": object{"cached_tokens": r.Cached, "cache_write_tokens": r.CacheWrite},
		out + "_tokens": r.Output, out + "_tokens_details": object{"reasoning_tokens": r.Reasoning}, "total_tokens": input + r.Output,
	}
}

// definition is a tool or a namespace. Chat has the fields one level down.
type definition struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Tools                   []definition
	Function, Custom        *definition
}

func qualified(namespace, name string) string {
	if namespace == "" {
		return name
	}
	return namespace + "__" + name
}

func (r *Request) addTools(namespace string, definitions []definition) {
	for _, d := range definitions {
		if d.Type == "namespace" {
			r.addTools(d.Name, d.Tools)
			continue
		}
		own := cmp.Or(d.Function, d.Custom, &d)
		tool := Tool{Name: qualified(namespace, cmp.Or(own.Name, d.Type)), Description: own.Description}
		tool.FreeForm, tool.Namespace = d.Type == "custom", namespace
		_ = json.Unmarshal(own.Parameters, &tool.Schema) // a free-form tool has none
		r.Tools = append(r.Tools, tool)
	}
}

func (r *Request) addMessage(role string, content json.RawMessage) {
	if role == "system" || role == "developer" {
		r.System = encode(textOf(r.System, content))
	} else if textOf(content) != "" {
		r.Messages = append(r.Messages, Message{role, content})
	}
}

// invocation is a call in the history. A free-form one has Input, and any other Arguments, which are mostly JSON in a string.
type invocation struct {
	Name      string
	Arguments json.RawMessage
	Input     *string
}

func (r *Request) addCall(id, namespace string, i invocation) {
	call := Call{Tool: qualified(namespace, i.Name)}
	_ = json.Unmarshal([]byte(cmp.Or(textOf(i.Arguments), string(i.Arguments))), &call.Input)
	if i.Input != nil {
		call.Input = object{"input": *i.Input}
	}
	r.Messages = append(r.Messages, Message{"assistant", encode([]object{toolUse(id, call)})})
}

func (r *Request) addResult(id, text string) {
	r.Messages = append(r.Messages, Message{"user", encode([]object{{"type": "tool_result", "tool_use_id": id, "content": text}})})
}
