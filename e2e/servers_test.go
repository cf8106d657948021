package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

// shellServer begins a script with serve, an MCP server whose tools, its arguments, answer with what the function "answer" prints.
const shellServer = `#!/bin/sh
serve() {
	while read -r line; do
		case $line in
		*'"method":"initialize"'*)
			result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
		*'"method":"tools/list"'*)
			tools=$(printf '{"name":"%s","inputSchema":{"type":"object","properties":{"query":{"type":"string"}},"required":["query"]}},' "$@")
			result='{"tools":['${tools%,}']}' ;;
		*'"method":"tools/call"'*) result='{"content":[{"type":"text","text":"'$(answer)'"}]}' ;;
		*) result='{}' ;;
		esac
		id=$(printf '%s' "$line" | sed -n 's/.*"id":\([^,}]*\).*/\1/p')
		[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
	done
}
`

// onPath is the variable with which a container finds the programs that an arm ships in bin.
const onPath = `PATH: "{{arm}}/bin:/usr/local/bin:/usr/bin:/bin"`

// lockingFuse keeps its lock after the first read, as Fuse does, unless it has a compilation in memory.
const lockingFuse = shellServer + `
answer() {
	if [ -e "$HOME/warm" ] || mkdir "$HOME/lock" 2>/dev/null; then printf 'Cart.cs, which is not index_busy'
	else printf '%s' 'index_state: index_busy\nfiles_indexed: 3'; fi
}
case $1 in
--version) echo 4.3.0 ;;
index) echo '  ✔ Indexed [partial] 3 files' ;;
mcp)
	[ "$FUSE_DAEMON" = 0 ] && [ "$FUSE_RESIDENT" != 1 ] || touch "$HOME/warm"
	serve fuse_find fuse_context fuse_impact fuse_reduce ;;
esac
`

func TestBusyAnswersAreCountedAndFailARehearsal(t *testing.T) {
	find := script.Call{Tool: "mcp__fuse__fuse_find", Input: map[string]any{"query": "Basket"}}
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "src/Pantry/Basket.cs", find, find, find, find)
	})
	b.WithDocker()
	b.Write(map[string]string{"bin/fuse": lockingFuse, "sweep.yaml": rolloutPrices + `arms:
  fuse: {files: [bin/fuse], warm_up: 1ms, env: {` + onPath + `}}
  locking: {extends: fuse, files: [bin/fuse], warm_up: 1ms, env: {FUSE_DAEMON: "0", ` + onPath + `}}
suites: [{suite: agent, arms: [fuse, locking]}]`})

	var card results.Scorecard
	b.Run(4, "run", "sweep.yaml", "--rehearse", "--json").JSON(&card)
	if job, _ := b.job(card.Run, "locking"); job.Reason != proto.ReasonRehearsal || !strings.Contains(job.Detail, "said 2 times") {
		t.Errorf("the locking arm's rehearsal: %s: %s", job.Reason, job.Detail)
	}
	if job, account := b.job(card.Run, "fuse"); job.Status != "scored" || account.Turns != 4 {
		t.Errorf("the built-in arm's rehearsal: %s (%s) in %v", job.Status, job.Detail, account)
	}

	b.Run(0, "run", "sweep.yaml", "--json").JSON(&card)
	for arm, want := range map[string]float64{"fuse": 0, "locking": 3} {
		job, _ := b.job(card.Run, arm)
		if busy, counted := job.Scores["busy_answers"]; !counted || busy != want || job.Labels[proto.LabelIndexMode] != "partial" {
			t.Errorf("%s has the scores %v and the labels %v", arm, job.Scores, job.Labels)
		}
	}
	if text := b.Run(0, "report").Stdout; !strings.Contains(text, "a busy answer or none from fuse/fuse_find (3 of 4)") {
		t.Errorf("the scorecard does not show them:\n%s", text)
	}
}

func TestAServerWarmsUpBeforeTheFirstTurn(t *testing.T) {
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "Done.", script.Call{Tool: "mcp__clock__age", Input: map[string]any{"query": "age"}})
	})
	b.WithDocker()
	// The wait is longer than the stall that would count as a wedge.
	b.Write(map[string]string{
		"clock": shellServer + "began=$(date +%s)\nanswer() { [ $(($(date +%s) - began)) -ge 12 ] && printf warm || printf cold; }\nserve age\n",
		"sweep.yaml": rolloutPrices + `attempts: 1
arms: {slow: {kind: claude, files: [clock], mcp_servers: {clock: {run: ["{{arm}}/clock"]}}, busy: ^cold, warm_up: 12s, stall: 10s}}
suites: [{suite: agent, arms: [slow]}]`})
	var card results.Scorecard
	b.Run(0, "run", "sweep.yaml", "--json").JSON(&card)
	if job, _ := b.job(card.Run, "slow"); job.Scores["busy_answers"] != 0 || job.Scores["tool_calls"] != 1 {
		t.Errorf("scores %v", job.Scores)
	}
}

func TestFuseAgentsKnowTheRecordedBusyAnswers(t *testing.T) {
	var answers []string
	for line := range strings.Lines(armFileText(t, testenv.Shared(t, "fuse", "mcp", "busy.jsonl"))) {
		var message struct {
			Recv struct {
				Result struct{ Content []struct{ Text string } }
			}
		}
		testenv.Check(t, json.Unmarshal([]byte(line), &message))
		for _, content := range message.Recv.Result.Content {
			answers = append(answers, content.Text)
		}
	}
	for _, question := range []string{"loop", "agent"} {
		arms, err := sweep.Builtins(question)
		testenv.Check(t, err)
		var busy []bool
		for _, answer := range answers {
			busy = append(busy, regexp.MustCompile(arms["fuse"].Busy).MatchString(answer))
		}
		if !slices.Equal(busy, []bool{true, true, true, false}) {
			t.Errorf("in %s, the answers are busy: %v", question, busy)
		}
	}
}

// serenaStandIn keeps its language server where Serena does, fetches it only with a network, and writes beside it.
const serenaStandIn = shellServer + `
servers=${SERENA_HOME:-$HOME/.serena}/language_servers/static/CSharpLanguageServer
server=$servers/roslyn-language-server.linux-x64.5.5.0
start() {
	mkdir -p "$servers/logs" && touch "$servers/logs/log" || return
	[ -e "$server/server.dll" ] || { grep -q eth0 /proc/net/dev && mkdir "$server" && echo Basket.cs > "$server/server.dll"; }
}
answer() { start && cat "$server/server.dll" || printf 'no language server'; }
case "$*" in
--version) echo Serena 1 ;;
"project index "*" --language csharp") ls "$3"/*.cs "$3"/*.csproj && start ;;
"start-mcp-server --transport stdio --project /workspace --context ide "*)
	serve find_symbol find_referencing_symbols get_symbols_overview search_for_pattern ;;
*) exit 2 ;;
esac
`

func TestSerenaFindsItsLanguageServerOffline(t *testing.T) {
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "Done.", script.Call{Tool: "mcp__serena__find_symbol", Input: map[string]any{"query": "Basket"}})
	})
	b.WithDocker()
	b.Write(map[string]string{"bin/serena": serenaStandIn, "sweep.yaml": rolloutPrices + fmt.Sprintf(`arms:
  serena: {files: [bin/serena], env: {%[1]s}}
  unprepared: {extends: serena, files: [bin/serena], env: {%[1]s}, setup: ["true"]}
suites: [{suite: localize, arms: [serena, unprepared]}]`, onPath)})
	var card results.Scorecard
	b.Run(0, "run", "sweep.yaml", "--json").JSON(&card)
	for arm, fails := range map[string]bool{"serena": false, "unprepared": true} {
		job, _ := b.job(card.Run, arm)
		if said := job.Session.Transcript; strings.Contains(said, "no language server") != fails || strings.Contains(said, "Basket.cs") == fails {
			t.Errorf("%s:\n%s", arm, said)
		}
	}
}
