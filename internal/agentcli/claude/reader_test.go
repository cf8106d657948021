package claude_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/agentcli/claude"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

const (
	begin = `{"type":"system","subtype":"init","tools":["Bash","mcp__peer__find"],` +
		`"mcp_servers":[{"name":"peer","status":"connected"}]}` + "\n"
	call  = `{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","id":"a","name":"mcp__peer__find","input":{}}]}}` + "\n"
	words = `{"type":"assistant","message":{"id":"2","content":[{"type":"text","text":"Done."}]}}` + "\n"
)

var format claude.CLI

func parse(data []byte) *transcript.Transcript { return transcript.Parse(format, data) }

func reply(text string, failed bool) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"a","is_error":%t,"content":%q}]}}`+"\n",
		failed, text)
}

func result(fields string) string { return `{"type":"result","subtype":"success",` + fields + "}\n" }

func TestNext(t *testing.T) {
	ended, worked := result(`"stop_reason":"end_turn"`), begin+call+reply("found", false)
	denied := func(tool string) string {
		return begin + words + result(`"permission_denials":[{"tool_name":"`+tool+`"}]`)
	}
	status := func(code int) string { return worked + result(fmt.Sprint(`"is_error":true,"api_error_status":`, code)) }
	stopsToCall := strings.Replace(call, `"id":"1"`, `"id":"1","stop_reason":"tool_use"`, 1)
	arm := &proto.Agent{Tools: []string{"Bash"}, McpServers: map[string]*proto.Server{"peer": {Tools: []string{"find"}}}}
	for name, c := range map[string]struct{ text, want string }{
		"done":                       {worked + words + ended, "score"},
		"an empty last message":      {worked + ended, "score"},
		"a result after tool_use":    {worked + result(`"stop_reason":"tool_use"`), "continue truncated"},
		"a message with tool_use":    {begin + stopsToCall + ended, "continue truncated"},
		"a result after a call":      {worked + result(`"result":""`), "continue truncated"},
		"a torn result":              {worked + words + ended[:30], "continue interrupted"},
		"work after the result":      {begin + words + ended + begin + call, "continue interrupted"},
		"the turn limit":             {worked + `{"type":"result","subtype":"error_max_turns","is_error":true}`, "score turns"},
		"the dollar limit":           {worked + `{"type":"result","subtype":"error_max_budget_usd","is_error":true}`, "score usd"},
		"denied what it may not use": {denied("Write"), "score"},
		"denied an unlisted tool":    {denied("mcp__peer__erase"), "score"},
		"denied its own tool":        {denied("mcp__peer__find"), "restart tool-denied"},
		"denied, then killed":        {begin + `{"type":"system","subtype":"permission_denied","tool_name":"Bash"}`, "restart tool-denied"},
		"a write under .git": {begin + `{"type":"system","subtype":"permission_denied","tool_name":"Bash",` +
			`"decision_reason_type":"safetyCheck"}` + "\n" + words + ended, "score"},
		"a pending server":          {strings.Replace(begin, "connected", "pending", 1) + words + ended, "restart mcp-unavailable"},
		"a server without its tool": {strings.Replace(begin, "__find", "__other", 1) + words + ended, "restart mcp-unavailable"},
		"no server after resuming":  {worked + `{"type":"system","subtype":"init"}` + "\n" + words + ended, "restart mcp-unavailable"},
		"a server that dies":        {begin + call + reply("Connection closed", true) + words + ended, "restart mcp-unavailable"},
		"a server that quotes code": {begin + call + reply(`no symbol "Connection closed"`, true) + words + ended, "score"},
		"a rejected history":        {status(400), "restart request-rejected"},
		"a bad key":                 {status(401), "pause bad-key"},
		"a rate limit":              {status(429), "continue rate-limit"},
		"a server error":            {status(500), "continue api-error"},
		"recovered from a limit":    {status(429) + begin + words + ended, "score"},
		"nothing":                   {"", "restart no-start"},
	} {
		d := parse([]byte(c.text)).Next(0, arm)
		if got := strings.TrimSpace(fmt.Sprint(d.Step, " ", d.Reason, d.Limit)); got != c.want {
			t.Errorf("%s: got %+v, want %s", name, d, c.want)
		}
	}
}

func TestAWatchdogSeesToolsAndTheEnd(t *testing.T) {
	live := transcript.New(format)
	long := strings.Repeat("x", 5<<20)
	for i, step := range [][2]string{
		{begin[:20], "false false false"}, {begin[20:], "true false false"}, {call, "true true false"},
		{reply(long, false), "true false false"}, {call, "true true false"}, {begin, "true false false"},
		{words + result(`"result":""`), "true false true"}, {begin, "true false false"},
	} {
		for piece := range slices.Chunk([]byte(step[0]), 32<<10) {
			_, err := live.Write(piece)
			testenv.Check(t, err)
		}
		if got := fmt.Sprint(live.Started(), live.ToolRunning(), live.Ended()); got != step[1] {
			t.Errorf("after piece %d: started, running and ended are %s", i, got)
		}
	}
	if live.Calls()[0].Result != long {
		t.Error("a long result was cut")
	}
}

func TestAResumedRolloutIsReadAndPrintedAsOne(t *testing.T) {
	data, err := os.ReadFile("testdata/resumed.jsonl")
	testenv.Check(t, err)
	read := parse(data)
	reads, found := read.Succeeded(transcript.Read), read.Succeeded(transcript.MCP)
	got := fmt.Sprintf("%s %s %d %q %d %s %s",
		read.Model, read.Version, len(read.Turns), read.Final(), len(reads), reads[0].Target, found[0].Result)
	if want := `m 9.9 3 "It is Cart.cs." 1 /w/Cart.cs Cart.cs:3`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	var whole, followed strings.Builder
	transcript.Print(format, &whole, data)
	printer := transcript.NewPrinter(format, &followed)
	for piece := range slices.Chunk(data, 7) {
		_, err := printer.Write(piece)
		testenv.Check(t, err)
	}
	const want = `Claude Code 9.9, m, peer connected
Turn 1
  Looking.\x1b[2J
  > mcp__peer__find {"name":"Cart"}
  > Read /w/Cart.cs
    | 1
    | 2
    | 3
    | 4
    | … 3 more lines
    | 8
    | 9
    | 10
    | 11
    | Cart.cs:3
Claude Code 9.9, m, peer connected
Turn 2
  > Read /w/Gone.cs
    ! File does not exist.
Turn 3
  It is Cart.cs.
Ended.
`
	if whole.String() != want || followed.String() != want {
		t.Errorf("whole:\n%s\nfollowed:\n%s", &whole, &followed)
	}
}
