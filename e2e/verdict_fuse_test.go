package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/testenv"
	"assay/results"
)

// With the arguments "fuse-check" and a file of answers by content, the test binary is Fuse's MCP server.
func init() {
	if len(os.Args) != 3 || os.Args[1] != "fuse-check" {
		return
	}
	var answers map[string]string
	data, _ := os.ReadFile(os.Args[2])
	_ = json.Unmarshal(data, &answers)
	type question struct {
		File      string `json:"file"`
		Content   string `json:"content"`
		Analyzers bool   `json:"analyzers"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "fuse", Version: "4.3.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "fuse_check"},
		func(_ context.Context, _ *mcp.CallToolRequest, q question) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answers[q.File+q.Content]}}}, nil, nil
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	syscall.Exit(0)
}

func TestFuseRecordedVerdicts(t *testing.T) {
	t.Parallel()
	testenv.Tool(t, "dotnet")
	shop, b := testenv.Shared(t, "fuse", "sample"), newFuseBench(t)
	self, err := os.Executable()
	testenv.Check(t, err)
	testenv.Check(t, os.CopyFS(b.repo.Dir, os.DirFS(shop)))
	testenv.Check(t, os.RemoveAll(filepath.Join(b.repo.Dir, "tests"))) // they need packages
	const usings, core = "<ImplicitUsings>enable</ImplicitUsings>", "src/Shop.Core/Shop.Core.csproj"
	b.repo.Commit("Shop", map[string]string{
		core:                    strings.Replace(armFileText(t, filepath.Join(shop, core)), usings, "", 1),
		"Directory.Build.props": "<Project><PropertyGroup>" + usings + "</PropertyGroup></Project>",
		".replay/index":         armFileText(t, testenv.Shared(t, "fuse", "cli", "index-semantic.out")), ".replay/status": "0",
		".gitattributes": "*.cs text eol=crlf\n", // the labels must not depend on what a checkout converts
	})

	answers, edits := map[string]string{}, []map[string]any{}
	for _, recording := range []string{"check", "check-broken", "check-props"} {
		var asked struct{ File, Content string }
		for line := range strings.Lines(armFileText(t, testenv.Shared(t, "fuse", "mcp", recording+".jsonl"))) {
			var m struct {
				Send struct {
					Params struct {
						Arguments struct{ File, Content string }
					}
				}
				Recv struct {
					ID     int
					Result struct{ Content []struct{ Text string } }
				}
			}
			testenv.Check(t, json.Unmarshal([]byte(line), &m))
			if said := m.Recv.Result.Content; len(said) > 0 && asked.Content != "" && strings.HasPrefix(asked.File, "src/") {
				answers[asked.File+asked.Content] = said[0].Text
				edits = append(edits, map[string]any{"name": fmt.Sprint(recording, m.Recv.ID), "repo": "shop",
					"file": asked.File, "find": armFileText(t, filepath.Join(shop, asked.File)), "replace": asked.Content})
				if recording == "check-broken" {
					edits[len(edits)-1]["given"] = []map[string]string{{"file": "src/Shop.Core/Cart.cs", "find": "= 50;", "replace": "= 50"}}
				}
			}
			asked = m.Send.Params.Arguments
		}
	}
	answersJSON, _ := json.Marshal(answers)
	editsJSON, _ := json.Marshal(map[string]any{"edits": edits})
	serve := fmt.Sprintf("case $1 in\nmcp) [ -d .fuse ] && exec %q fuse-check %q ;;", self, filepath.Join(b.Dir, "answers.json"))
	b.Write(map[string]string{
		"bin/fuse": strings.Replace(fuseStandIn, "case $1 in", serve, 1), "answers.json": string(answersJSON), "edits.json": string(editsJSON),
		"corpus.yaml": fmt.Sprintf("repos: [{name: shop, url: %q}]\n", b.repo.Dir),
		"sweep.yaml": "corpus: corpus.yaml\nattempts: 1\nsuites: [{suite: checkgate, arms: [fuse, fuse-no-analyzers], mutants: 0, " +
			"edits: edits.json}]\n",
	})
	var card results.Scorecard
	b.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	// It misses the rename and the broken reference, and the parent's props make it fail a good file.
	wantMetrics(t, card.Suites[0], "fuse", map[string][2]float64{
		"false_green_rate": {0, 6}, "false_green_cross_file_rate": {1, 2}, "false_red_rate": {1.0 / 3, 3}, "id_accuracy": {6.0 / 8, 8},
		"build_grade_rate": {1, 11}, "oracle_grade_rate": {0, 11},
	})
	wantMetrics(t, card.Suites[0], "fuse-no-analyzers", map[string][2]float64{"verdict_agreement": {1, 11}, "id_agreement": {1, 11}})
}
