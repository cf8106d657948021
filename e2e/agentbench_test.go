package e2e

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"assay/internal/agentcli"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

var (
	allAgents = flag.Bool("all-agents", false, "try every treatment and failure under every agent, as `make agents` does")
	record    = flag.Bool("record", false, "write the agents' transcripts to the testdata of internal/agentcli")
)

//go:embed testdata/server.js
var peerServer string

// agentSettings have each API spoken by some agent, and make a whole answer cost $0.16 under all.
const agentSettings = `corpus: corpus.yaml
budget: {usd: 100}
prices: {claude-sonnet-4-6: &price {input: 100, output: 1000, cache_read: 10}}
providers:
  openai: {prices: {gpt-5.5: *price, gpt-6-sol: *price, unheard-of: *price}}
  local: {api: chat, prices: {gpt-5.4: *price}}
agents:
  codex: {model: gpt-5.5}
  opencode: {provider: local, model: gpt-5.4}
  copilot: {repo_setup: true}
`

const answerUSD = 0.16

// agentBench is a user with the files of each treatment, and with three providers that are one script.
type agentBench struct{ *rolloutBench }

// agentScript answers the nth request, counted from 1, of an arm under an agent. The arm is named by "I am NAME:" in its prompt.
type agentScript func(ctx context.Context, who, kind string, n int, r script.Request) script.Reply

var anyWho = regexp.MustCompile(`I am ([a-z]+):`)

func kindOf(r script.Request) string {
	client := r.Header.Get("User-Agent")
	for _, kind := range []string{proto.KindClaude, proto.KindCodex, proto.KindOpencode} {
		if strings.HasPrefix(client, kind) {
			return kind
		}
	}
	return proto.KindCopilot
}

func newAgentBench(t *testing.T, answer agentScript) *agentBench {
	b := &agentBench{rolloutBench: newRolloutBench(t, nil)}
	model := httptest.NewServer(script.Model(func(ctx context.Context, r script.Request) script.Reply {
		who, kind := "", kindOf(r)
		if found := anyWho.FindStringSubmatch(r.Text()); found != nil {
			who = found[1]
		}
		b.mu.Lock()
		b.asked[who+" "+kind] = append(b.asked[who+" "+kind], r)
		n := len(b.asked[who+" "+kind])
		b.mu.Unlock()
		reply := answer(ctx, who, kind, n, r)
		reply.Cached = 1000
		return reply
	}))
	t.Cleanup(model.Close)
	b.Env = append(b.Env, "ASSAY_ANTHROPIC_URL="+model.URL, "ASSAY_PROVIDER_LOCAL_URL="+model.URL+"/v1",
		"ASSAY_OPENAI_URL="+model.URL, "ASSAY_OPENAI_KEY="+rolloutKey)
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""), "server.js": peerServer,
		"RULES.md":      "\uFEFF<!-- for people -->\r\n# Rules\r\n\r\nKeep {env:HOME} & <tags> as they are.\r\n",
		"mend/SKILL.md": "---\nname: mend\ndescription: How to mend a widget.\n---\nWrite the word fixed.\n",
		"hooks.json":    `{"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "test -d {{workspace}}"}]}]}}`,
	})
	return b
}

// peer is an arm's settings for the server.
const peer = `files: [server.js], mcp_servers: {peer: {run: [node, "{{arm}}/server.js"], env: {FOUND: src/1.txt}}}`

func askPeer(r script.Request, tool string) script.Call {
	return r.Server(agentcli.ByKind[kindOf(r)].ToolName("peer", tool), map[string]any{"query": "widget"})
}

func shell(r script.Request, command string) script.Call {
	call, _ := r.Shell(command)
	return call
}

// scorecard runs a sweep. If a job is not scored, the test's log says why.
func (b *agentBench) scorecard(flags ...string) (card results.Scorecard) {
	b.t.Helper()
	cmd := b.Command(append([]string{"run", "sweep.yaml", "--json"}, flags...)...)
	var said strings.Builder
	cmd.Stderr = &said
	printed, _ := cmd.Output() // the callers check each job
	if json.Unmarshal(printed, &card) != nil {
		b.t.Fatal(said.String())
	}
	for _, arm := range card.Suites[0].Arms {
		for _, r := range arm.Reasons {
			b.t.Logf("%s is %s as %s: %s", arm.Arm, r.Class, r.Reason, r.Detail)
		}
	}
	return card
}

func under(arm, kind string) string { return fmt.Sprintf("%s[agent=%s]", arm, kind) }

func transcriptOf(job *results.Job) string {
	return job.Attempts[len(job.Attempts)-1].Artifacts[proto.ArtifactTranscript]
}

// keepRecording writes a transcript for the contract that is checked without the programs.
func keepRecording(t *testing.T, kind, name string, job *results.Job) {
	if *record {
		dir := filepath.Join(testenv.Root(), "internal/agentcli", kind, "testdata")
		testenv.Check(t, os.MkdirAll(dir, 0o755))
		testenv.Check(t, os.WriteFile(filepath.Join(dir, name+".jsonl"), []byte(transcriptOf(job)), 0o644))
	}
}

func needsAllAgents(t *testing.T) {
	if !*allAgents {
		t.Skip("`make agents` runs this")
	}
}
