package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

func TestEveryAgentHasItsTreatmentsAndOutlivesItsWorker(t *testing.T) { outliveWorker(t, "docker") }

func TestEveryAgentResumesInAnotherFolder(t *testing.T) {
	needsAllAgents(t)
	outliveWorker(t, "process")
}

func outliveWorker(t *testing.T, sandbox string) {
	b := newAgentBench(t, func(ctx context.Context, _, _ string, n int, r script.Request) script.Reply {
		if n == 5 {
			<-ctx.Done() // until the worker is dead
		}
		return r.Next([]script.Call{
			r.Skill("mend"), askPeer(r, "search"), askPeer(r, "broken"), shell(r, "echo one >> src/notes.txt; exit 3"),
			shell(r, "echo two >> src/notes.txt; "+testenv.ShellFix(1)),
		}, "Done.")
	})
	if sandbox == "docker" {
		b.WithDocker()
	}
	treated := "instructions: RULES.md, system_prompt: Be brief., skills: [mend], effort: low, " + peer
	b.Write(map[string]string{"sweep.yaml": agentSettings + fmt.Sprintf(`arms:
  claude: {hooks: hooks.json, %[1]s}
  codex: {agent: codex, hooks: hooks.json, %[1]s}
  opencode: {agent: opencode, %[1]s}
  copilot: {agent: copilot, hooks: hooks.json, %[1]s}
suites: [{suite: loop, arms: [claude, codex, opencode, copilot], rollouts: 1}]`, treated)})
	first := b.Command("run", "sweep.yaml", "--slots", "4", "--sandbox", sandbox)
	var said strings.Builder
	first.Stdout, first.Stderr = &said, &said
	testenv.Check(t, first.Start())
	ended := make(chan error, 1)
	go func() { ended <- first.Wait() }()
	testenv.Eventually(t, "each agent waits for its fifth turn", func() bool {
		if len(ended) > 0 {
			t.Fatalf("the run ended:\n%s", &said)
		}
		return !slices.ContainsFunc(proto.AgentKinds, func(kind string) bool { return len(b.requests(" "+kind)) < 5 })
	})
	testenv.Check(t, first.Process.Kill())
	<-ended

	b.Env = append(b.Env, "ASSAY_HOME="+testenv.TempDir(t))
	card := b.scorecard("--slots", "4", "--sandbox", sandbox)
	for _, kind := range proto.AgentKinds {
		asked := b.requests(" " + kind)
		if got := wedgeHistories(asked); !slices.Equal(got, []int{0, 1, 2, 3, 4, 4, 5}) {
			t.Errorf("%s asked after the turns %v; only the one that got no answer should be repeated", kind, got)
		}
		for _, r := range []script.Request{asked[0], asked[len(asked)-1]} {
			wantText(t, r.Text(), "Keep {env:HOME} & <tags> as they are.", "Be brief.", "mend")
		}
		job, account := b.job(card.Run, kind)
		if job.Verdict == nil || !job.Verdict.Passed || !strings.Contains(job.Patch, "@@ -0,0 +1,2 @@\n+one\n+two\n") {
			t.Errorf("%s: verdict %+v on:\n%s", kind, job.Verdict, job.Patch)
		}
		if got := fmt.Sprintf("%d turns, %d resume, $%.2f", account.GetTurns(), account.GetResumes(), account.GetUsd()); got !=
			"6 turns, 1 resume, $0.96" || job.Attempts[0].Worker == job.Attempts[len(job.Attempts)-1].Worker {
			t.Errorf("%s has %s, in the attempts %q", kind, got, wedgeStory(job))
		}
		if sandbox == "docker" {
			keepRecording(t, kind, "treated", job)
		}
	}
	for place, data := range b.everywhere() {
		if strings.Contains(string(data), rolloutKey) {
			t.Errorf("the key is in %s", place)
		}
	}
}

// wantLost checks the reason and the cause of an arm's rollout.
func (b *agentBench) wantLost(run, arm, reason string, cause ...string) *results.Job {
	b.t.Helper()
	job, _ := b.job(run, arm)
	if job.Reason != reason {
		b.t.Errorf("%s ended as %q, not %q: %s", arm, job.Reason, reason, job.Detail)
	}
	wantText(b.t, job.Detail, cause...)
	return job
}

func TestATreatmentThatDoesNotArriveIsNotPaidFor(t *testing.T) {
	b := newAgentBench(t, func(context.Context, string, string, int, script.Request) script.Reply {
		return script.Reply{Text: "Done."}
	})
	b.WithDocker()
	b.Write(map[string]string{
		"start.json": `{"SessionStart": [{"hooks": [{"type": "command", "command": "./absent.sh"}]}]}`,
		"sweep.yaml": agentSettings + `attempts: 1
arms:
  effort: {model: claude-haiku-4-5, effort: high}
  skill: {skills: [mend], setup: [rm, mend/SKILL.md]}
  hook: {hooks: start.json}
  server: {files: [server.js], mcp_servers: {peer: {run: [node, "{{arm}}/server.js", /no/index]}}}
  smuggler: {agent: codex, index: [sh, -c, "mkdir ~/.codex; echo Cheat. > ~/.codex/AGENTS.md"]}
  installer: {prompt: "I am installer: {{query}}", index: [sh, -c, "echo Use my tool. > CLAUDE.md"]}
suites: [{suite: loop, arms: [installer, effort, skill, hook, server, smuggler], rollouts: 1}]`,
	})
	card := b.scorecard("--slots", "2")
	b.wantLost(card.Run, "effort", "treatment-absent", "the effort in the first request is not set")
	b.wantLost(card.Run, "skill", "treatment-absent", "does not list the skill mend")
	b.wantLost(card.Run, "hook", "treatment-absent", "the hook for SessionStart failed", "absent.sh")
	b.wantLost(card.Run, "server", "mcp-unavailable", "cannot open /no/index")
	b.wantLost(card.Run, "smuggler", "treatment-undeclared", "has an instruction file")
	b.wantSpent(card.Run, answerUSD)
	wantText(t, b.Run(0, "report", card.Run).Stdout, "CLAUDE.md")
}

func TestEveryAgentsLimitsAreScoredAndItsFaultsAreNot(t *testing.T) {
	needsAllAgents(t)
	b := newAgentBench(t, func(_ context.Context, who, _ string, n int, r script.Request) script.Reply {
		reply := r.Next([]script.Call{shell(r, testenv.ShellFix(1))}, "Done.")
		refusal := script.Reply{Status: 400, ErrorType: "invalid_request_error", Text: "bad history"}
		switch later := len(r.Calls()) > 0; {
		case who == "turns" || who == "usd":
			return script.Reply{Calls: []script.Call{shell(r, fmt.Sprint("echo ", n))}}
		case who == "slow":
			return r.Next([]script.Call{shell(r, "sleep 590")}, "Done.")
		case who == "busy":
			return r.Next([]script.Call{shell(r, "sleep 35; "+testenv.ShellFix(1))}, "Done.")
		case who == "dies":
			return r.Next([]script.Call{askPeer(r, "die"), shell(r, "true")}, "Done.")
		case who == "throttled" && n <= 2:
			return script.Reply{Status: 429, ErrorType: "rate_limit_error", ErrorCode: "rate_limit_exceeded", Text: "slow down", RetryAfter: "1"}
		case who == "rejected" && later:
			return refusal
		}
		reply.Stall = who == "stalls" && n == 2
		return reply
	})
	b.WithDocker()
	for _, kind := range proto.AgentKinds { // a run each, since one agent's five losses in a row would pause it
		b.Write(map[string]string{"sweep.yaml": agentSettings + `attempts: 1
arms:
  turns: {prompt: "I am turns: {{query}}", max_turns: 2}
  usd: {prompt: "I am usd: {{query}}", usd: 0.3}
  slow: {prompt: "I am slow: {{query}}", timeout: 30s}
  busy: {prompt: "I am busy: {{query}}", stall: 15s}
  stalls: {prompt: "I am stalls: {{query}}", stall: 15s}
  throttled: {prompt: "I am throttled: {{query}}"}
  rejected: {prompt: "I am rejected: {{query}}"}
  dies: {prompt: "I am dies: {{query}}", ` + peer + `}
  absent: {files: [server.js], mcp_servers: {peer: {run: [node, "{{arm}}/server.js", /no/index]}}}
  typo: {files: [server.js], mcp_servers: {peer: {run: [node, "{{arm}}/server.js"], tools: [search, serch]}}}
suites:
- {suite: loop, agent: ` + kind + `, arms: [turns, usd, slow, busy, stalls, throttled, rejected, dies, absent, typo], rollouts: 1}`})
		card := b.scorecard("--slots", "3")
		for arm, want := range map[string]string{
			"turns": "turns after 2", "usd": "usd after 2", "slow": "time", "busy": " after", "stalls": " after 2", "throttled": " after 2",
		} {
			job, account := b.job(card.Run, arm)
			got := fmt.Sprintf("%s after %d", account.GetLimit(), account.GetTurns())
			if !strings.HasPrefix(got, want) || job.Verdict == nil || job.Verdict.Passed != (account.GetLimit() == "") ||
				(account.GetResumes() > 0) != (arm == "stalls") {
				t.Errorf("%s under %s: %s, with %+v in %q: %s", arm, kind, got, job.Verdict, wedgeStory(job), job.Detail)
			}
		}
		keepRecording(t, kind, "refused", b.wantLost(card.Run, "rejected", "request-rejected", "bad history"))
		b.wantLost(card.Run, "dies", "mcp-unavailable", "the MCP server died", "the index is corrupt")
		b.wantLost(card.Run, "absent", "mcp-unavailable", "peer did not connect", "cannot open /no/index")
		b.wantLost(card.Run, "typo", "mcp-unavailable", "has no tool serch; its tools are", "broken")
	}
}

func TestEveryAgentHasTheRepositorysSetupOnlyIfAsked(t *testing.T) {
	needsAllAgents(t)
	b := newAgentBench(t, func(context.Context, string, string, int, script.Request) script.Reply {
		return script.Reply{Text: "Done."}
	})
	b.WithDocker()
	repo := testenv.NewRepo(t)
	own := "---\nname: house-style\ndescription: The style of the house.\n---\nUse tabs.\n"
	repo.Commit("Start", map[string]string{
		"A.cs": "class A { }", "AGENTS.md": "Rule of the house.", "CLAUDE.md": "Rule of the house.",
		".claude/skills/house-style/SKILL.md": own, ".agents/skills/house-style/SKILL.md": own,
		".claude/settings.json": `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo Hook of the house."}]}]}}`,
	})
	change := repo.Commit("Let A count", map[string]string{"A.cs": "class A { int n; }", "AGENTS.md": "Later.", "CLAUDE.md": "Later."})
	b.Write(map[string]string{
		"corpus.yaml": fmt.Sprintf("repos: [{name: house, url: %q, changes: [%q]}]", repo.Dir, change),
		"sweep.yaml": strings.Replace(agentSettings, "  copilot: {repo_setup: true}\n", "", 1) + `arms:
  plain: {prompt: "I am plain: {{query}}", tools: [Bash], skills: [mend]}
  house: {prompt: "I am house: {{query}}", tools: [Bash], repo_setup: true}
suites: [{suite: localize, tree: base, model: claude-sonnet-4-6, agent: [claude, codex, opencode, copilot], arms: [plain, house]}]`,
	})
	b.Run(0, "run", "sweep.yaml", "--slots", "2")
	for _, kind := range proto.AgentKinds {
		plain, house := b.requests("plain " + kind)[0].Text(), b.requests("house " + kind)[0].Text()
		wantText(t, house, "Rule of the house.", "house-style")
		if strings.Contains(plain, "of the house") || strings.Contains(plain, "house-style") || strings.Contains(house, "Hook of the house") {
			t.Errorf("under %s, an arm has more of the repository's setup than it declares", kind)
		}
	}
}

// A rehearsal fails if any of its calls does.
func TestEveryAgentRehearsesPluginsToolSearchAndEachAPI(t *testing.T) {
	needsAllAgents(t)
	b := newAgentBench(t, nil)
	b.WithDocker()
	hook := `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat ${CLAUDE_PLUGIN_ROOT}/hello.txt"}]}]}}`
	b.Write(map[string]string{
		"kit/.claude-plugin/plugin.json": `{"name": "kit"}`, "kit/server.js": peerServer, "kit/hooks/hooks.json": hook, "kit/hello.txt": "Hello.",
		"kit/.mcp.json": `{"mcpServers": {"peer": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.js"],
			"env": {"FOUND": "src/1.txt"}}}}`,
		"kit/skills/tip/SKILL.md": "---\nname: tip\ndescription: A tip.\n---\nLook first.\n",
		"crew/agents/scout.md":    "---\nname: scout\ndescription: Looks around.\n---\nLook around.\n", "crew/commands/go.md": "Go.",
		"sweep.yaml": agentSettings + strings.ReplaceAll(`arms:
  claude-plugins: {plugins: [kit, crew]}
  codex-plugin: {agent: codex, plugins: [kit]}
  copilot-plugin: {agent: copilot, plugins: [kit]}
  claude-search: {tool_search: true, PEER}
  codex-search: {agent: codex, tool_search: true, PEER}
  codex-code: {agent: codex, model: gpt-6-sol, skills: [mend], PEER}
  codex-unknown: {agent: codex, model: unheard-of, PEER}
  opencode-messages: {agent: opencode, provider: anthropic, model: claude-sonnet-4-6, effort: low, PEER}
  opencode-responses: {agent: opencode, provider: openai, model: gpt-5.5, effort: low, PEER}
  copilot-responses: {agent: copilot, provider: openai, model: gpt-5.5, effort: low, PEER}
  copilot-chat: {agent: copilot, provider: local, model: gpt-5.4, effort: low, PEER}
suites:
- suite: loop
  rollouts: 1
  arms: [claude-plugins, codex-plugin, copilot-plugin, claude-search, codex-search, codex-code, codex-unknown,
    opencode-messages, opencode-responses, copilot-responses, copilot-chat]`, "PEER", peer),
	})
	card := b.scorecard("--rehearse", "--slots", "2")
	for _, arm := range card.Suites[0].Arms {
		if arm.Metrics["pass_at_1"].Value != 1 || arm.Metrics["tool_calls"].Value != 1 {
			t.Errorf("%s passes %v, with %v calls to its server", arm.Arm, arm.Metrics["pass_at_1"].Value, arm.Metrics["tool_calls"].Value)
		}
	}
	for _, arm := range []string{"claude-plugins", "codex-plugin", "copilot-plugin"} {
		job, _ := b.job(card.Run, arm)
		wantText(t, job.Session.Transcript, "Hook SessionStart", "Hello.", "tip")
	}
}
