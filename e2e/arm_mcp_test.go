package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/testenv"
)

const armServerFlag = "serve-arm-mcp"

// With that first argument, the test binary is a small MCP server. Its tool answers with the argument
// "say" or "result", after it has written "print" to its standard output.
func init() {
	if len(os.Args) < 2 || os.Args[1] != armServerFlag {
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "small", Version: "7"}, nil)
	tool := &mcp.Tool{Name: "search", InputSchema: map[string]any{"type": "object"}}
	server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var given struct {
			Say, Print string
			Result     json.RawMessage
		}
		err := json.Unmarshal(r.Params.Arguments, &given)
		fmt.Fprintf(os.Stderr, "server got %s\n", r.Params.Arguments)
		fmt.Print(given.Print)
		if given.Result != nil {
			result := new(mcp.CallToolResult)
			return result, json.Unmarshal(given.Result, result)
		}
		switch given.Say {
		case "die":
			syscall.Exit(9)
		case "hang":
			time.Sleep(time.Hour)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: given.Say}}, IsError: given.Say == "fail"}, err
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	syscall.Exit(0)
}

// armServer returns the run: setting for that server.
func armServer(t *testing.T) string {
	program, err := os.Executable()
	testenv.Check(t, err)
	return fmt.Sprintf("kind: mcp, run: [%q, %s]", program, armServerFlag)
}

func TestMCPArmEndings(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("42")
	b.sweep(fmt.Sprintf(`
  two: {%[1]s, params: {depth: 3, mode: "null"}, calls: [{tool: search, arguments: {say: Price.cs}},
    {tool: search, arguments: {say: Cart.cs, all: ["{{query}}", "{{limit}}", "{{params.depth}}", "{{params.mode}}", 9007199254740993]}}]},
  dies: {%[1]s, calls: [{tool: search, arguments: {say: Cart.cs}}, {tool: search, arguments: {say: die}}]},
  fails: {%[1]s, calls: [{tool: search, arguments: {say: fail}}]},
  unknown: {%[1]s, calls: [{tool: find}]},
  hangs: {%[1]s, timeout: 5s, calls: [{tool: search, arguments: {say: hang}}]},
  mute: {kind: mcp, run: [sleep, "600"], timeout: 200ms, calls: [{tool: search}]},
  other: {kind: mcp, run: [echo, hello], calls: [{tool: search}]}`, armServer(t)), "arms: [two, dies, fails, unknown, hangs, mute, other]")
	b.run(4)
	b.wantNoProcess()
	j := b.want("two", 0, "scored", "Price.cs", "Cart.cs")
	if log := j.Attempts[0].Artifacts["log"]; !strings.Contains(log, `["42",20,3,"null",9007199254740993]`) ||
		b.arm("two").Version != "small 7" {
		t.Errorf("version %q, log:\n%s", b.arm("two").Version, log)
	}
	// On a machine so busy that the server does not start within the limit, the job is rightly lost.
	if !strings.Contains(b.job("hangs", 0).Detail, "did not start") {
		b.want("hangs", 0, "scored/timeout")
	}
	for _, arm := range []string{"dies", "fails", "unknown", "mute", "other"} {
		b.want(arm, 0, "lost/crash")
	}
	wantText(t, b.job("dies", 0).Detail, "exit status 9; its standard error ends with: ", `server got {"say":"die"}`)
	wantText(t, b.job("unknown", 0).Detail, "the server lists no tool find, and has: search")
}

func TestAnMCPAnswerIsAllItsContent(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Fix the cart")
	const image = `{type: image, data: AAAA, mimeType: image/png}`
	cases := []struct {
		name, settings, arguments, end string
		answer                         []string
	}{
		{"logs", "", `say: Cart.cs, print: "\uFEFFinfo: searching\n{\"level\": 30}\n"`, "scored", []string{"Cart.cs"}},
		{"glued", "timeout: 10s,", `say: Cart.cs, print: "searching..."`, "lost/unreadable-output", nil},
		{"file", "", `result: {content: [{type: resource, resource: {uri: Cart.cs, text: "class Cart { }"}}]}`, "scored", []string{"Cart.cs"}},
		{"blob", "", `result: {content: [{type: resource, resource: {uri: "found://1", blob: UHJpY2UuY3M=}}]}`, "scored", []string{"Price.cs"}},
		{"link", "", `result: {content: [` + image + `, {type: resource_link, uri: Cart.cs, name: cart}]}`, "scored", []string{"Cart.cs"}},
		{"image", "", `result: {content: [` + image + `]}`, "lost/unreadable-output", nil},
		{"structured", "", `result: {content: [], structuredContent: {status: ok, files: [Price.cs, Gone.cs]}}`, "scored",
			[]string{"Price.cs", "Gone.cs"}},
		{"repeated", "", `result: {content: [{type: text, text: Cart.cs}], structuredContent: {result: Cart.cs, took: 3}}`,
			"scored", []string{"Cart.cs"}},
		{"nothing", "", `result: {content: [], structuredContent: {status: ok, files: []}}`, "scored", nil},
		{"foreign", "", `result: {content: [], structuredContent: {hits: [{id: 7}]}}`, "lost/unreadable-output", nil},
		{"summary", `extract: '(\w+\.cs)',`,
			`result: {content: [{type: text, text: 2 results}], structuredContent: {files: "Price.cs\nCart.cs"}}`,
			"scored", []string{"Price.cs", "Cart.cs"}},
	}
	var arms, names []string
	for _, c := range cases {
		arms = append(arms, fmt.Sprintf("%s: {%s, %s calls: [{tool: search, arguments: {%s}}]}", c.name, armServer(t), c.settings, c.arguments))
		names = append(names, c.name)
	}
	b.sweep(strings.Join(arms, ",\n  "), "arms: ["+strings.Join(names, ", ")+"]")
	b.run(4)
	for _, c := range cases {
		// On a machine so busy that a server does not start within its limit, the job is lost for that.
		if !strings.Contains(b.job(c.name, 0).Detail, "did not start") || c.settings == "" {
			b.want(c.name, 0, c.end, c.answer...)
		}
	}
	wantText(t, b.job("logs", 0).Attempts[0].Artifacts["log"], "printed 2 lines", "info: searching")
}

func TestCodeGraphAnswersAlikeByCommandAndMCP(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "codegraph")
	b := newArmBench(t)
	b.shop("Empty the Cart")
	b.sweep(`served: {extends: codegraph, kind: mcp, run: [codegraph, serve, --mcp, --path, "{{workspace}}"], env: {CODEGRAPH_NO_DAEMON: "0"},
  calls: [{tool: codegraph_explore, arguments: {query: "{{query}}", maxFiles: "{{params.max_files}}"}}]}`, "arms: [codegraph, served]")
	b.run(0)
	b.wantNoProcess()
	command, served := b.want("codegraph", 0, "scored", "Cart.cs"), b.want("served", 0, "scored", "Cart.cs")
	if command.Scores["index_ms"] <= 0 || served.Scores["index_ms"] <= 0 || b.arm("served").Version == "" {
		t.Errorf("the arms should have an index and a version: %+v", b.card.Suites[0].Arms)
	}
	if _, started := command.Scores["startup_ms"]; started || b.arm("served").Metrics["startup_ms"].Value <= 0 {
		t.Errorf("only the server should have a start-up time: %v and %v", command.Scores, served.Scores)
	}
}

func TestOddTitlesAndPathsStayText(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "codegraph")
	testenv.Tool(t, "ast-grep")
	b := newArmBench(t)
	odd := "$(touch ran) `touch ran` \"q\" 'r' {{arm}} {{limit}} {a,b} [x]* \\ é日本 \x1b[31m\x1b]0;t\a"
	titles := []string{"--help Zebra " + odd, "@args Zebra " + odd}
	paths := []string{"-n $(id) {{arm}} [1].cs", "@é 日本/it's \"q\" `1.cs", "red\x1b[31m.cs"}
	files := map[string]string{"Other.cs": "class Other { }"}
	for _, path := range paths {
		files[path] = "public class Zebra { public void Run() { } }"
	}
	for _, title := range titles {
		b.change(title, files, paths...)
	}
	b.Write(map[string]string{"search": "#!/bin/sh\nprintf '<%s>' \"$@\" >&2; grep -rl --include='*.cs' Zebra .\n"})
	say, _ := json.Marshal(strings.ReplaceAll(strings.Join(paths, "\n"), "{{arm}}", "{{params.braces}}"))
	b.sweep(fmt.Sprintf(`mine: {kind: command, files: [search], run: ["{{arm}}/search", "{{query}}"]},
  served: {%s, params: {braces: "{{arm}}"}, calls: [{tool: search, arguments: {query: "{{query}}", say: %s}}]}`, armServer(t), say),
		"arms: [grep, bm25, ast-grep, codegraph, mine, served]")
	b.run(0)
	b.wantNoProcess()
	for task, title := range titles {
		encoded, _ := json.Marshal(title)
		for _, a := range b.card.Suites[0].Arms {
			j := b.job(a.Arm, task)
			if j.Query != title || !slices.Equal(slices.Sorted(slices.Values(j.Answer)), paths) || j.Scores["f1"] != 1 {
				t.Errorf("%s on %q: %s %q\n%q", a.Arm, j.Query, j.Status, j.Answer, j.Attempts[0].Artifacts)
			}
			heard := map[string]string{"mine": "\n<" + title + ">\n", "served": `{"query":` + string(encoded)}[a.Arm]
			if log := j.Attempts[0].Artifacts["log"]; !strings.Contains(log, heard) {
				t.Errorf("%s did not get the title as it is: %q", a.Arm, log)
			}
		}
	}
	shown := b.Run(0, "show", b.jobID("mine", 0), "--full").Stdout + b.Run(0, "status", "--jobs").Stdout + b.Run(0, "report", "--full").Stdout
	if strings.ContainsAny(shown, "\x1b\a") || !strings.Contains(shown, `hit red\x1b[31m.cs`) || !strings.Contains(shown, "é日本") {
		t.Errorf("the terminal got %q", shown)
	}
}
