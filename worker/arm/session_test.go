package arm

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// With the argument "count", the test binary is an MCP server that says how often it has been called.
func init() {
	idleLife = time.Hour
	if len(os.Args) != 2 || os.Args[1] != "count" {
		return
	}
	server, calls := mcp.NewServer(&mcp.Implementation{Name: "counter"}, nil), 0
	mcp.AddTool(server, &mcp.Tool{Name: "count"},
		func(_ context.Context, _ *mcp.CallToolRequest, in map[string]string) (*mcp.CallToolResult, any, error) {
			calls++
			if in["query"] == "die" {
				syscall.Exit(1)
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(calls)}}}, nil, nil
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	syscall.Exit(0)
}

func TestSessionIsSharedOnOneTreeUntilItBreaks(t *testing.T) {
	testenv.Slow(t)
	program, err := os.Executable()
	testenv.Check(t, err)
	repo := testenv.NewRepo(t)
	first, second := repo.Commit("One", map[string]string{"A.cs": ""}), repo.Commit("Two", nil)
	for shared, want := range map[bool]string{true: "1 2 1 3 lost 1", false: "1 1 1 1 lost 1"} {
		tools := &Tools{Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Workspaces: &workspace.Manager{
			Mirrors: git.MirrorsIn(t.TempDir()), Cache: &cache.Cache{Dir: testenv.TempDir(t), MaxBytes: 1 << 30}, ScratchDir: t.TempDir(),
		}}
		toolset := &proto.Toolset{Arm: &proto.Arm{
			Kind: proto.KindMCP, Session: shared, Run: &proto.Command{Argv: []string{program, "count"}},
			Calls: []*proto.Call{{Tool: "count", Arguments: `{"query": "{{query}}"}`}},
		}}
		probe := tools.Probe(t.Context(), toolset)
		var got []string
		for _, task := range []*proto.Task{{Commit: first}, {Commit: first}, {Commit: second}, {Commit: first}, {Commit: first, Query: "die"},
			{Commit: first}} {
			task.Repo = &proto.Repo{Name: "r", Id: "r", Url: repo.Dir}
			a := attempt.New(&proto.Job{Task: task, Toolset: toolset, Probe: probe, Settings: &proto.Settings{}})
			s, err := tools.Open(t.Context(), a, Environment{})
			testenv.Check(t, err)
			if outcome, err := s.Retrieve(t.Context(), a); err != nil {
				got = append(got, attempt.Classify(err, "").Class.Word())
			} else {
				got = append(got, outcome.Retrieval.Paths...)
			}
			s.Release()
		}
		tools.Close()
		if left, _ := os.ReadDir(tools.Workspaces.ScratchDir); strings.Join(got, " ") != want || len(left) > 0 {
			t.Errorf("shared %t: calls %v, want %s; left %v", shared, got, want, left)
		}
	}
}
