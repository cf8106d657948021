package agentcli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/agentcli"
	"assay/internal/agentcli/cli"
	"assay/internal/testenv"
	"assay/internal/transcript"
	"assay/proto"
)

// each reads a recording of every CLI. The tests of e2e/agents_test.go make them with the real programs, given -record.
func each(t *testing.T, recording string, test func(*testing.T, cli.CLI, []byte, *transcript.Transcript)) {
	for _, kind := range proto.AgentKinds {
		t.Run(kind, func(t *testing.T) {
			printed, err := os.ReadFile(filepath.Join(kind, "testdata", recording+".jsonl"))
			testenv.Check(t, err)
			read := transcript.New(agentcli.ByKind[kind])
			for piece := range slices.Chunk(slices.Concat([]byte("a warning\n{\"type\":\"new\"}\n"), printed), 7) {
				_, _ = read.Write(piece)
			}
			test(t, agentcli.ByKind[kind], printed, read)
		})
	}
}

var withPeer = &proto.Agent{McpServers: map[string]*proto.Server{"peer": {}}}

func TestAResumedRolloutReadsTheSameUnderEveryAgent(t *testing.T) {
	each(t, "treated", func(t *testing.T, c cli.CLI, _ []byte, read *transcript.Transcript) {
		if got := read.Next(0, withPeer); got != (transcript.Decision{Step: transcript.Score}) || read.Final() != "Done." || read.ToolRunning() {
			t.Fatalf("it came to %+v, with the closing words %q", got, read.Final())
		}
		if read.Version == "" || read.Model == "" || len(read.Dirs()) != 2 || len(read.ServerTools(withPeer)) != 3 ||
			!read.Offer.Instructions || !slices.Equal(read.Offer.Skills, []string{"mend"}) {
			t.Errorf("it started as %+v, with %+v", read.Start, read.Offer)
		}
		var got []string
		for _, turn := range read.Turns {
			if turn.At.IsZero() || turn.Usage == nil || *turn.Usage != (transcript.Usage{Input: 1000, Output: 50, CacheRead: 1000, USD: 0.16}) {
				t.Errorf("a turn at %v used %+v", turn.At, turn.Usage)
			}
			for _, call := range turn.Calls {
				what := map[transcript.Kind]string{transcript.MCP: call.ServerTool + " " + call.Result, transcript.Shell: call.Target}[call.Kind]
				if _, timed := call.Took(); call.Skill != "" || !timed {
					what = "skill " + call.Skill
				}
				got = append(got, fmt.Sprint(strings.Replace(what, "MCP server 'peer': ", "", 1), ", failed: ", call.Failed))
			}
		}
		want := []string{
			"skill mend, failed: false", "search src/1.txt, failed: false", "broken no such symbol, failed: true",
			"echo one >> src/notes.txt; exit 3, failed: true", "echo two >> src/notes.txt; echo fixed > src/1.txt, failed: false",
		}
		if len(read.Turns) != 6 || !slices.Equal(got, want) {
			t.Errorf("%d turns, with the calls %q", len(read.Turns), got)
		}
		if hasHooks := c.Check(&proto.Agent{Tools: []string{"Bash"}, Hooks: `{"Stop": []}`}) == nil; hasHooks != read.HooksLoaded ||
			hasHooks != (len(read.Hooks) > 0) {
			t.Errorf("the hooks were loaded: %t, and ran as %+v", read.HooksLoaded, read.Hooks)
		}
	})
}

func TestARolloutThatIsCutHasNoAnswer(t *testing.T) {
	each(t, "treated", func(t *testing.T, c cli.CLI, printed []byte, _ *transcript.Transcript) {
		for end, b := range bytes.TrimSpace(printed) {
			if b != '\n' {
				continue
			}
			if cut := transcript.Parse(c, printed[:end+5]); cut.Next(0, withPeer).Step == transcript.Score || cut.Final() != "" {
				t.Errorf("cut at byte %d, it is scored", end)
			}
		}
	})
}

func TestARejectedHistoryStartsOver(t *testing.T) {
	each(t, "refused", func(t *testing.T, _ cli.CLI, _ []byte, read *transcript.Transcript) {
		if got := read.Next(1, nil); got.Step != transcript.Restart || got.Reason != transcript.ReasonRejected {
			t.Errorf("it came to %+v", got)
		}
		if got := read.Next(1, withPeer); got.Reason != transcript.ReasonNoServer {
			t.Errorf("an arm that lacks its server came to %+v", got)
		}
	})
}

func TestAFormatIsFoundByItsName(t *testing.T) {
	if c, err := agentcli.For(""); err != nil || c.Title() != "Claude Code" || len(agentcli.ByKind) != len(proto.AgentKinds) {
		t.Errorf("a transcript that names no format: %v, %v", c, err)
	}
	if _, err := agentcli.For("later"); err == nil || !strings.Contains(err.Error(), "upgrade assay") {
		t.Errorf("an unknown format: %v", err)
	}
}
