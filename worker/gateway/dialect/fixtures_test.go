package dialect_test

import (
	"assay/worker/gateway/chat"
	"assay/worker/gateway/dialect"
	"assay/worker/gateway/messages"
	"assay/worker/gateway/responses"
)

// fixture is a dialect with examples in its own protocol. All requests are for the model "m".
type fixture struct {
	dialect.Dialect
	// turn offers tools whose names end in "hidden", and one with the schema below. shows is what is read from it.
	turn  string
	shows dialect.Turn
	// forbidden would have the API fetch or run something, or cost more.
	forbidden []string
	// cached is a whole answer that read 100 tokens and 30 more from the cache, and wrote 7.
	cached string
	// header is one of the subject's that the API reads.
	header string
}

// schema must reach the model as it is written.
const schema = `{"z":"<","a":1}`

func requests(fields ...string) (bodies []string) {
	for _, f := range fields {
		bodies = append(bodies, `{"model":"m",`+f+`}`)
	}
	return bodies
}

var fixtures = map[string]fixture{
	"messages": {
		Dialect: messages.Dialect{},
		turn: `{"model":"m","system":[{"type":"text","text":"Be brief."}],"output_config":{"effort":"low"},"tools":[
			{"name":"kept","description":"Finds.","input_schema":` + schema + `},{"name":"hidden"},{"name":"later","defer_loading":true}],
			"messages":[{"role":"user","content":"hi"},{"role":"assistant"},{"role":"user","content":[{"type":"tool_result","tool_use_id":"c",
			"content":[{"type":"tool_reference","tool_name":"later"},{"type":"tool_reference","tool_name":"hidden"}]}]}]}`,
		shows: dialect.Turn{
			Messages: 3, Answered: []string{"c"}, Tools: []string{"kept"}, Deferred: []string{"later"}, Text: "Be brief.\nFinds.\nhi", Effort: "low",
		},
		forbidden: requests(
			`"messages":[],"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]`,
			`"messages":[],"tools":[{"type":"tool_search_tool_regex_20251119","name":"tool_search_tool_regex"}]`,
			`"messages":[],"mcp_servers":[{"type":"url"}]`, `"messages":[],"plugins":[{"id":"web"}]`,
			`"messages":[{"content":[{"type":"document","source":{"type":"url","url":"x"}}]}]`,
		),
		cached: `{"type":"message","usage":{"input_tokens":100,"cache_read_input_tokens":30,"output_tokens":7}}`,
		header: "Anthropic-Beta",
	},
	"responses": {
		Dialect: responses.Dialect{},
		turn: `{"model":"m","instructions":"Be brief.","reasoning":{"effort":"low"},"previous_response_id":null,"service_tier":"default","tools":[
			{"type":"function","name":"kept","description":"Finds.","parameters":` + schema + `},{"type":"custom","name":"hidden"},
			{"type":"tool_search","execution":"client"},{"type":"function","name":"later","defer_loading":true}],"input":[
			{"type":"additional_tools","tools":[{"type":"namespace","name":"a","description":"hidden","tools":[{"type":"custom","name":"hidden"}]}]},
			{"role":"developer","content":"hi"},{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;base64,AA=="}]},
			{"type":"reasoning","content":null},{"type":"tool_search_call","call_id":"c"},{"type":"tool_search_output","call_id":"c","tools":[
			{"type":"namespace","name":"b","description":"Server.","tools":[{"type":"function","name":"found","defer_loading":true},
			{"type":"function","name":"hidden"}]}]}]}`,
		shows: dialect.Turn{
			Messages: 3, Answered: []string{"c"}, Tools: []string{"kept", "tool_search", "b__found"}, Deferred: []string{"later"},
			Text: "Be brief.\nFinds.\nhi\nServer.", Effort: "low",
		},
		forbidden: requests(
			`"tools":[{"type":"web_search"}]`, `"tools":[{"type":"mcp","TYPE":"function"}]`, `"tools":[{"type":"tool_search"}]`,
			`"tools":[{"type":"namespace","tools":[{"type":"code_interpreter"}]}]`, `"tools":{"type":"file_search"}`,
			`"input":[{"type":"additional_tools","tools":[{"type":"image_generation"}]}]`,
			`"input":[{"type":"tool_search_output","tools":[{"type":"mcp"}]}]`, `"input":[{"id":"stored"}]`, `"input":[{"type":"item_reference"}]`,
			`"input":[{"role":"user","content":[{"type":"input_file","file_url":"https://a.test"}]}]`,
			`"input":[{"role":"user","content":[{"type":"input_file","file_id":"f"}]}]`,
			`"input":[{"type":"function_call_output","output":[{"type":"input_image","image_url":"https://a.test"}]}]`,
			`"previous_response_id":"r"`, `"conversation":"c"`, `"prompt":{"id":"p"}`, `"background":true`, `"service_tier":"priority"`,
		),
		cached: `{"object":"response","status":"completed","error":null,
			"usage":{"input_tokens":130,"input_tokens_details":{"cached_tokens":30},"output_tokens":7}}`,
		header: "X-Codex-Beta-Features",
	},
	"chat": {
		Dialect: chat.Dialect{},
		turn: `{"model":"m","reasoning_effort":"low","n":1,"tools":[{"type":"function","function":{"name":"hidden"}},
			{"type":"function","function":{"name":"kept","description":"Finds.","parameters":` + schema + `}}],"messages":[
			{"role":"system","content":"Be brief."},{"role":"user","content":[{"type":"text","text":"hi"}]},{"role":"assistant","content":null},
			{"role":"tool","tool_call_id":"c","content":"A.cs"}]}`,
		shows: dialect.Turn{Messages: 3, Answered: []string{"c"}, Tools: []string{"kept"}, Text: "Finds.\nBe brief.\nhi", Effort: "low"},
		forbidden: requests(
			`"web_search_options":{}`, `"n":2`, `"service_tier":"priority"`, `"plugins":[{"id":"web"}]`, `"models":["other"]`, `"MODEL":"other"`,
			`"tools":[{"type":"browser_search"}]`, `"messages":[{"content":[{"type":"image_url","image_url":{"url":"https://a.test"}}]}]`,
			`"messages":[{"content":[{"type":"file","file":{"file_data":"https://a.test"}}]}]`, `"messages":[{"content":[{"type":"video_url"}]}]`,
		),
		// This server counts its reasoning only in the total.
		cached: `{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],
			"usage":{"prompt_tokens":130,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":2,"total_tokens":137}}`,
		header: "X-Session-Affinity",
	},
}
