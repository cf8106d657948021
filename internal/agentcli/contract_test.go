package agentcli_test

import (
	"bytes"
	"context"
	"flag"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/agentcli"
	"assay/internal/agentcli/cli"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
	"assay/worker/script"
)

var record = flag.Bool("record", false, "write the real programs' transcripts to testdata")

// fixture is what the contract needs to know of a CLI: a model, its own tools, and calls that run `echo hello`,
// write Cart.cs and read it.
type fixture struct {
	model              string
	tools              []string
	shell, write, read script.Call
}

var fixtures = map[string]fixture{
	proto.KindClaude: {
		model: "claude-sonnet-4-6", tools: []string{"Bash", "Read", "Write"},
		shell: script.Call{Tool: "Bash", Input: map[string]any{"command": "echo hello"}},
		write: script.Call{Tool: "Write", Input: map[string]any{"file_path": "Cart.cs", "content": "class Cart { }\n"}},
		read:  script.Call{Tool: "Read", Input: map[string]any{"file_path": "Cart.cs"}},
	},
}

const (
	session = "6f1c2a34-0b5d-4e67-8a90-123456789abc"
	prompt  = "/help is text"
	token   = "dummy-token"
)

// TestMain is also the MCP server of the agents.
func TestMain(m *testing.M) {
	if os.Getenv("CONTRACT_SERVER") == "" {
		testenv.Main(m)
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "peer", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "check"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "0 errors"}}}, nil, nil
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// scenario is a rollout that every CLI must take the same way.
type scenario struct {
	name  string
	turns int32
	// refusal is the API's answer to the request after the first call, if any. noServer gives the arm a server that exits at once.
	refusal  script.Reply
	noServer bool
	want     transcript.Decision
}

var scenarios = []scenario{
	{name: "done", want: transcript.Decision{Step: transcript.Score}},
	{name: "turn-limit", turns: 1, want: transcript.Decision{Step: transcript.Score, Limit: proto.LimitTurns}},
	{name: "no-server", noServer: true, want: transcript.Decision{Step: transcript.Restart, Reason: transcript.ReasonNoServer}},
	{
		name: "rejected", refusal: script.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "bad history"},
		want: transcript.Decision{Step: transcript.Restart, Reason: transcript.ReasonRejected},
	},
}

func (s scenario) agent(f fixture) *proto.Agent {
	server := &proto.Server{Run: os.Args[:1], Env: map[string]string{"CONTRACT_SERVER": "1"}}
	if s.noServer {
		server.Run = []string{"false"}
	}
	return &proto.Agent{Model: f.model, Tools: f.tools, MaxTurns: s.turns, McpServers: map[string]*proto.Server{"peer": server}}
}

func each(t *testing.T, test func(*testing.T, cli.CLI, fixture, scenario, string)) {
	for kind, c := range agentcli.ByKind {
		f, ok := fixtures[kind]
		if !ok {
			t.Fatalf("add a fixture for %s", kind)
		}
		for _, s := range scenarios {
			t.Run(kind+"/"+s.name, func(t *testing.T) { test(t, c, f, s, filepath.Join(kind, "testdata", s.name+".jsonl")) })
		}
	}
}

func TestContractOnRecordings(t *testing.T) {
	each(t, func(t *testing.T, c cli.CLI, f fixture, s scenario, recording string) {
		printed, err := os.ReadFile(recording)
		testenv.Check(t, err)
		s.check(t, c, f, printed)
	})
}

func TestContractOnRealPrograms(t *testing.T) {
	testenv.Slow(t)
	each(t, func(t *testing.T, c cli.CLI, f fixture, s scenario, recording string) {
		p := &process{t: t, cli: c, work: t.TempDir(), home: t.TempDir()}
		calls := []script.Call{f.shell, f.write, f.read, {Tool: c.ToolName("peer", "check")}}
		answer := func(r script.Request) script.Reply {
			switch done := len(r.Calls()); {
			case done == 1 && s.refusal.Status != 0:
				return s.refusal
			case done < len(calls) && !s.noServer:
				return script.Reply{Calls: calls[done : done+1]}
			}
			return script.Reply{Text: "Done."}
		}
		printed := p.run(cli.Launch{Agent: s.agent(f)}, answer)
		s.check(t, c, f, printed)
		if first := p.requests[0]; first.Model != f.model || !strings.Contains(string(first.Messages[0].Content), prompt) {
			t.Errorf("the first request is for %s, with %s", first.Model, first.Messages[0].Content)
		}
		if *record {
			local := strings.NewReplacer(p.work, "/work", p.home, "/home/agent")
			testenv.Check(t, os.WriteFile(recording, []byte(local.Replace(string(printed))), 0o644))
		}
		if s.name == "done" {
			p.checkResume(s.agent(f), printed, answer)
		}
	})
}

func (s scenario) check(t *testing.T, c cli.CLI, f fixture, printed []byte) {
	read := transcript.New(c)
	for piece := range slices.Chunk(slices.Concat([]byte("a warning\n{\"type\":\"new\"}\n"), printed), 7) {
		_, _ = read.Write(piece)
	}
	got := read.Next(0, s.agent(f))
	if got.Step != s.want.Step || got.Reason != s.want.Reason || got.Limit != s.want.Limit {
		t.Fatalf("got %+v, want %+v, from\n%s", got, s.want, printed)
	}
	if read.Version == "" || read.Model != f.model || read.Dir == "" || !read.Ended() || read.ToolRunning() {
		t.Errorf("it started as %+v; ended: %t, in a tool: %t", read.Start, read.Ended(), read.ToolRunning())
	}
	for _, tool := range f.tools {
		if err := c.CheckTool(tool); err != nil || !slices.Contains(read.Tools, tool) {
			t.Errorf("%s is refused (%v), or not among %v", tool, err, read.Tools)
		}
	}
	if s.name != "done" {
		return
	}
	for kind, want := range map[transcript.Kind][2]string{
		transcript.Shell: {"echo hello", "hello"}, transcript.Edit: {"Cart.cs", ""},
		transcript.Read: {"Cart.cs", "class Cart"}, transcript.MCP: {"check", "0 errors"},
	} {
		calls := read.Succeeded(kind)
		if len(calls) != 1 || !strings.HasSuffix(calls[0].Target+calls[0].ServerTool, want[0]) || !strings.Contains(calls[0].Result, want[1]) {
			t.Errorf("the calls of kind %d are %+v", kind, calls)
		}
	}
	if len(read.Turns) != 5 || read.Final() != "Done." {
		t.Errorf("%d turns, and the closing words %q", len(read.Turns), read.Final())
	}
	// Killed at any line, it has no answer to score.
	for end, b := range bytes.TrimSpace(printed) {
		if b != '\n' {
			continue
		}
		if cut := transcript.Parse(c, printed[:end+5]); cut.Next(0, s.agent(f)).Step == transcript.Score || cut.Final() != "" {
			t.Errorf("cut at byte %d, it is scored", end)
		}
	}
}

// process runs a real CLI against the scripted model, with nothing of this machine's environment but PATH.
type process struct {
	t          *testing.T
	cli        cli.CLI
	work, home string

	mu       sync.Mutex
	requests []script.Request
}

func (p *process) run(l cli.Launch, answer func(script.Request) script.Reply) []byte {
	p.requests = nil
	api := httptest.NewServer(script.Model(func(_ context.Context, r script.Request) script.Reply {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !strings.HasSuffix(r.Header.Get("X-Api-Key")+r.Header.Get("Authorization"), token) {
			p.t.Error("a request lacks the gateway's token")
		}
		p.requests = append(p.requests, r)
		return answer(r)
	}))
	defer api.Close()
	l.Session, l.URL, l.Token = session, api.URL, token
	argv, env := p.cli.Command(l)
	program, _ := p.cli.Program()
	cmd := exec.CommandContext(p.t.Context(), testenv.Tool(p.t, program), argv[1:]...)
	cmd.Dir, cmd.Stdin = p.work, strings.NewReader(p.cli.Input(prompt))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.home, "TMPDIR=" + p.home}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	printed, err := cmd.Output()
	if argv[0] != program || len(p.requests) == 0 {
		p.t.Fatalf("%s made no request: %v\n%s", argv[0], err, printed)
	}
	return printed
}

// checkResume moves the session's files alone to another HOME and folder, as a checkpoint does.
func (p *process) checkResume(agent *proto.Agent, earlier []byte, answer func(script.Request) script.Reply) {
	var ids []string
	for _, call := range transcript.Parse(p.cli, earlier).Calls() {
		ids = append(ids, call.ID)
	}
	files, home := map[string][]byte{}, os.DirFS(p.home)
	p.work, p.home = p.t.TempDir(), p.t.TempDir()
	testenv.Check(p.t, fs.WalkDir(home, p.cli.SessionDir(), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.Contains(name, session) {
			files[name], err = fs.ReadFile(home, name)
			testenv.Write(p.t, p.home, map[string]string{name: string(files[name])})
		}
		return err
	}))
	if !p.cli.SessionHas(files, ids) || p.cli.SessionHas(files, append(ids, "a-later-call")) {
		p.t.Errorf("the session's %d files should contain exactly the calls %v", len(files), ids)
	}
	whole := transcript.Parse(p.cli, slices.Concat(earlier, p.run(cli.Launch{Agent: agent, Resume: true}, answer)))
	if history := p.requests[0].Calls(); len(history) != len(ids) || len(whole.Dirs()) != 2 || whole.Next(0, agent).Step != transcript.Score {
		p.t.Errorf("it resumed with the calls %v in %v, and came to %+v", history, whole.Dirs(), whole.Next(0, agent))
	}
}

func TestAFormatIsFoundByItsName(t *testing.T) {
	if c, err := agentcli.For(""); err != nil || c.Title() != "Claude Code" {
		t.Errorf("a transcript that names no format: %v, %v", c, err)
	}
	if _, err := agentcli.For("later"); err == nil || !strings.Contains(err.Error(), "upgrade assay") {
		t.Errorf("an unknown format: %v", err)
	}
}
