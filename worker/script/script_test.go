package script_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"assay/worker/script"
)

func serve(path, body string, reply script.Reply) (seen script.Request, answer string) {
	w := httptest.NewRecorder()
	script.Model(func(_ context.Context, r script.Request) script.Reply {
		seen = r
		return reply
	}).ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	return seen, w.Body.String()
}

func TestAHistoryReadsTheSameInEveryAPI(t *testing.T) {
	for api, request := range map[string][2]string{
		"messages": {"/v1/messages", `{"system":[{"text":"Be brief."}],"tools":[{"name":"ns__find","input_schema":{"required":["q"]}}],
			"messages":[{"role":"user","content":"Why?"},{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"ns__find",
			"input":{"q":"A"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"A.cs"}]}]}`},
		"responses": {"/v1/responses", `{"input":[{"type":"additional_tools","role":"developer","tools":[{"type":"namespace","name":"ns",
			"tools":[{"type":"function","name":"find","parameters":{"required":["q"]}}]}]},{"role":"developer","content":"Be brief."},
			{"role":"user","content":"Why?"},{"type":"function_call","call_id":"c","namespace":"ns","name":"find","arguments":"{\"q\":\"A\"}"},
			{"type":"function_call_output","call_id":"c","output":[{"type":"input_text","text":"A.cs"}]}]}`},
		"chat": {"/v1/chat/completions", `{"tools":[{"type":"function","function":{"name":"ns__find","parameters":{"required":["q"]}}}],
			"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Why?"},{"role":"assistant","content":null,"tool_calls":
			[{"id":"c","function":{"name":"ns__find","arguments":"{\"q\":\"A\"}"}}]},{"role":"tool","tool_call_id":"c","content":"A.cs"}]}`},
	} {
		r, _ := serve(request[0], request[1], script.Reply{})
		want := []script.Call{{Tool: "ns__find", Input: map[string]any{"q": "A"}, Result: "A.cs"}}
		if r.API != api || r.Text() != "Be brief.\nWhy?" || !reflect.DeepEqual(r.Calls(), want) {
			t.Errorf("%s: read as %s, with the text %q and the calls %+v", api, r.API, r.Text(), r.Calls())
		}
		if len(r.Tools) != 1 || r.Tools[0].Name != "ns__find" || len(r.Tools[0].Schema.Required) != 1 {
			t.Errorf("%s: the tools are %+v", api, r.Tools)
		}
	}
}

func TestACallIsSentAsItsToolWasOffered(t *testing.T) {
	const tools = `"tools":[{"type":"tool_search"},{"type":"namespace","name":"a__b","tools":[{"type":"custom","name":"exec"}]}]`
	calls := []script.Call{
		{Tool: "tool_search", Input: map[string]any{"query": "x"}}, {Tool: "a__b__exec", Input: map[string]any{"input": "ls"}},
	}
	_, answer := serve("/v1/responses", `{"input":"hi",`+tools+`}`, script.Reply{Calls: calls})
	for _, want := range []string{`"tool_search_call"`, `"custom_tool_call"`, `"input":"ls","name":"exec","namespace":"a__b"`} {
		if !strings.Contains(answer, want) {
			t.Errorf("no %s in %s", want, answer)
		}
	}
	// A client sends the output back as its next input.
	r, _ := serve("/v1/responses", strings.Replace(answer, `"output":`, `"prompt_cache_key":"s","input":`, 1), script.Reply{})
	if !reflect.DeepEqual(r.Calls(), calls) || r.Session() != "s" {
		t.Errorf("session %q has the calls %+v", r.Session(), r.Calls())
	}
}
