package e2e

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

const (
	rolloutKey = "sk-canary-5b1f0c9e"
	// rolloutFix makes the sample's change that refuses a quantity below one.
	rolloutFix = `sed -i '/public Basket Add(/{n;s/{/{ if (quantity < 1) ` +
		`throw new System.ArgumentOutOfRangeException(nameof(quantity));/}' src/Pantry/Basket.cs`
	rolloutCorpus = "repos: [{name: Pantry, url: 'sample://Pantry', changes: [3c471aafc257683fd496c8c7c49a18d3edce9865]}]"
	// rolloutPrices make a whole answer cost $0.15, and one that stalls $0.101.
	rolloutPrices = "corpus: corpus.yaml\nbudget: {usd: 100}\nprices: {claude-sonnet-4-6: {input: 100, output: 1000}}\n"
)

// rolloutBench is a user whose model is a script. An arm tells the script who it is by "as NAME:" in its prompt.
type rolloutBench struct {
	*testenv.User
	t        *testing.T
	database string
	ledger   *ledger.Ledger

	mu    sync.Mutex
	asked map[string][]script.Request
}

// rolloutScript answers an arm's nth request, counted from 1.
type rolloutScript func(ctx context.Context, who string, n int, r script.Request) script.Reply

var rolloutWho = regexp.MustCompile(`as ([a-z]+):`)

func newRolloutBench(t *testing.T, answer rolloutScript) *rolloutBench {
	t.Parallel()
	b := &rolloutBench{User: testenv.NewUser(t), t: t, asked: map[string][]script.Request{}}
	model := httptest.NewServer(script.Model(func(ctx context.Context, r script.Request) script.Reply {
		if key := r.Header.Get("X-Api-Key"); key != rolloutKey {
			t.Errorf("the API was given the key %q", key)
		}
		who := ""
		if found := rolloutWho.FindAllSubmatch(r.Messages[0].Content, -1); found != nil {
			who = string(found[len(found)-1][1])
		}
		b.mu.Lock()
		b.asked[who] = append(b.asked[who], r)
		n := len(b.asked[who])
		b.mu.Unlock()
		return answer(ctx, who, n, r)
	}))
	t.Cleanup(model.Close)
	for _, variable := range b.Env {
		if url, ok := strings.CutPrefix(variable, "ASSAY_DATABASE_URL="); ok {
			b.database = url
		}
	}
	b.ledger = testenv.OpenLedger(t, b.database)
	b.Env = append(b.Env, "ASSAY_ANTHROPIC_KEY="+rolloutKey, "ASSAY_ANTHROPIC_URL="+model.URL)
	b.Write(map[string]string{"corpus.yaml": rolloutCorpus})
	return b
}

func (b *rolloutBench) requests(who string) []script.Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.asked[who])
}

// job returns an arm's rollout in a run, with its evidence and its account.
func (b *rolloutBench) job(run, arm string) (*results.Job, *proto.Rollout) {
	b.t.Helper()
	var jobs []results.Job
	b.Run(0, "status", run, "--jobs", "--json").JSON(&jobs)
	at := slices.IndexFunc(jobs, func(j results.Job) bool { return j.Arm == arm && j.Step != proto.StepGrade })
	job, err := results.LoadJob(b.t.Context(), b.ledger, jobs[at].Job)
	testenv.Check(b.t, err)
	return job, job.Steps[job.Step].GetRollout()
}

func (b *rolloutBench) wantSpent(run string, want float64) {
	b.t.Helper()
	account, err := b.ledger.Account(b.t.Context(), run)
	testenv.Check(b.t, err)
	if math.Abs(account.Spent-want) > 1e-9 {
		b.t.Errorf("spent $%v, want $%v", account.Spent, want)
	}
}

// everywhere returns all that a run leaves behind, by where it is: tables, blobs and the files of the home.
func (b *rolloutBench) everywhere() map[string][]byte {
	ctx, all := b.t.Context(), map[string][]byte{}
	conn, err := pgx.Connect(ctx, b.database)
	testenv.Check(b.t, err)
	defer conn.Close(ctx)
	column := func(sql string) []string {
		rows, _ := conn.Query(ctx, sql)
		texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
		testenv.Check(b.t, err)
		return texts
	}
	_, err = conn.Exec(ctx, `SET bytea_output = 'escape'`)
	testenv.Check(b.t, err)
	for _, table := range column(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`) {
		all["table "+table] = []byte(strings.Join(column(`SELECT t::text FROM `+table+` t`), "\n"))
	}
	for _, id := range column(`SELECT id FROM blobs`) {
		all["blob "+id], err = b.ledger.Blob(ctx, id)
		testenv.Check(b.t, err)
	}
	testenv.Check(b.t, filepath.WalkDir(b.Home, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[file], err = os.ReadFile(file)
		}
		return err
	}))
	return all
}

func rolloutBash(command string) script.Call {
	return script.Call{Tool: "Bash", Input: map[string]any{"command": command, "timeout": 600_000}}
}

// rolloutStep makes the calls one a turn, and then ends with the words.
func rolloutStep(r script.Request, words string, calls ...script.Call) script.Reply {
	if done := len(r.Calls()); done < len(calls) {
		return script.Reply{Calls: calls[done : done+1]}
	}
	return script.Reply{Text: words}
}

func rolloutTools(r script.Request) (names []string) {
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestAgentsEditAndSearchWithoutTheKey(t *testing.T) {
	const explore, search = "mcp__codegraph__codegraph_explore", "mcp__graph__codegraph_search"
	ask := func(tool string) script.Call {
		return script.Call{Tool: tool, Input: map[string]any{"query": "Basket"}}
	}
	b := newRolloutBench(t, func(_ context.Context, who string, _ int, r script.Request) script.Reply {
		switch {
		case who == "searcher":
			return rolloutStep(r, "Edit these:\n1. `/workspace/src/Pantry/Basket.cs`, for Add.\n- src/Pantry/Absent.cs", ask(search))
		case slices.Contains(rolloutTools(r), explore):
			return rolloutStep(r, "Done.", ask(explore), rolloutBash(rolloutFix), rolloutBash("dotnet build src/Pantry"))
		}
		return rolloutStep(r, "Done.", rolloutBash(`env; cat /proc/[0-9]*/environ | tr '\0' '\n' | sort -u; ls /assay/model`))
	})
	engine := b.WithDocker()
	b.Write(map[string]string{
		"bin/git": fmt.Sprintf("#!/bin/sh\nenv >> '%s/git-env'\nexec '%s' \"$@\"\n", b.Home, testenv.Tool(t, "git")),
		"sweep.yaml": rolloutPrices + `arms:
  searcher:
    kind: claude
    model: claude-sonnet-4-6
    prompt: "/cost as searcher: {{query}}"
    tools: []
    index: [codegraph, init, -y]
    mcp_servers:
      graph: {run: [codegraph, serve, --mcp, --no-watch], tools: [codegraph_search], env: {CODEGRAPH_MCP_TOOLS: "explore,search"}}
    env: {DO_NOT_TRACK: "1", CODEGRAPH_TELEMETRY: "0", CODEGRAPH_NO_UPDATE_CHECK: "1", CODEGRAPH_NO_DAEMON: "1"}
suites:
- {suite: loop, arms: [native, codegraph], rollouts: 1}
- {suite: localize, arms: [grep, searcher]}`})
	b.Env = append(b.Env, "PATH="+filepath.Join(b.Dir, "bin")+":"+os.Getenv("PATH"))

	var card results.Scorecard
	out := b.Run(0, "run", "sweep.yaml", "--slots", "2", "--json", "--verbose")
	out.JSON(&card)
	if got := card.Suites[0].Differences[0].Metrics["pass_at_1"]; got.Value != 1 || got.N != 1 {
		t.Errorf("the arm that made the change gains %+v over the one that did not", got)
	}
	if got := card.Suites[1].Differences[0].Metrics["recall"]; got.N != 1 {
		t.Errorf("localize is not paired: %+v", got)
	}
	b.wantSpent(card.Run, 0.15*(2+4+2))
	edit, account := b.job(card.Run, "codegraph")
	said := edit.Attempts[0].Artifacts[proto.ArtifactTranscript]
	if !slices.Equal(edit.Edited, []string{"src/Pantry/Basket.cs"}) || account.Turns != 4 || account.Tokens != 4*1050 || account.Limit != "" ||
		!strings.Contains(said, "Exploration: Basket") || !strings.Contains(said, "Build succeeded") {
		t.Errorf("edited %q in %v:\n%s", edit.Edited, account, said)
	}
	found, _ := b.job(card.Run, "searcher")
	if offered := rolloutTools(b.requests("searcher")[0]); !slices.Equal(offered, []string{search}) ||
		!slices.Equal(found.Answer, []string{"src/Pantry/Basket.cs", "src/Pantry/Absent.cs"}) {
		t.Errorf("with the tools %q it answered %q", offered, found.Answer)
	}

	native, _ := b.job(card.Run, "native")
	if said := native.Attempts[0].Artifacts[proto.ArtifactTranscript]; !strings.Contains(said, "ANTHROPIC_API_KEY=assay-") ||
		strings.Contains(said, "gold.patch") {
		t.Errorf("the subject should see a token and no patch:\n%s", said)
	}
	all := b.everywhere()
	all["output"] = []byte(out.Stdout + out.Stderr)
	for place, data := range all {
		if bytes.Contains(data, []byte(rolloutKey)) {
			t.Errorf("the key is in %s", place)
		}
	}
	if !bytes.Contains(all[filepath.Join(b.Home, "git-env")], []byte("PATH=")) || !bytes.Contains(all["table outcomes"], []byte("Basket.cs")) {
		t.Error("the search would not have seen the key in git's environment, or in a row")
	}
	if left := engine.Containers(b.Home); len(left) > 0 {
		t.Errorf("containers are left: %v", left)
	}
}

func TestARehearsalSurvivesStallsAndFindsABrokenBuild(t *testing.T) {
	b := newRolloutBench(t, func(context.Context, string, int, script.Request) script.Reply {
		t.Error("a rehearsal called the API")
		return script.Reply{}
	})
	b.WithDocker()
	var card results.Scorecard
	b.Env = append(b.Env, "ASSAY_ANTHROPIC_KEY=", "ASSAY_REHEARSAL_STALL=1")
	b.Write(map[string]string{"sweep.yaml": `corpus: corpus.yaml
arms: {broken: {kind: claude, env: {DOTNET_STARTUP_HOOKS: /absent.dll}}}
suites: [{suite: loop, arms: [native, broken], rollouts: 1}]`})
	b.Run(4, "run", "sweep.yaml", "--rehearse", "--slots", "2", "--json").JSON(&card)
	if job, account := b.job(card.Run, "native"); job.Verdict == nil || !job.Verdict.Passed || account.GetResumes() != 1 ||
		account.GetTurns() != 4 || account.GetUsd() != 0 {
		t.Errorf("the rehearsal: %+v in %v", job.Verdict, account)
	}
	if job, _ := b.job(card.Run, "broken"); job.Reason != proto.ReasonRehearsal || !strings.Contains(job.Detail, "dotnet build") {
		t.Errorf("the broken arm: %s: %s", job.Reason, job.Detail)
	}
}

func TestAnAgentsLimitsAreScoredAndItsFaultsAreNot(t *testing.T) {
	b := newRolloutBench(t, func(_ context.Context, who string, _ int, r script.Request) script.Reply {
		switch who {
		case "slow":
			return rolloutStep(r, "Done.", rolloutBash("sleep 590"))
		case "other":
			return script.Reply{Text: "src/Pantry/Basket.cs", Model: "claude-haiku-4-5"}
		}
		return script.Reply{Calls: []script.Call{{Tool: "Read", Input: map[string]any{"file_path": "/workspace/src/Pantry/Basket.cs"}}}}
	})
	b.WithDocker()
	b.Write(map[string]string{"sweep.yaml": rolloutPrices + `attempts: 1
arms:
  turns: {kind: claude, prompt: "as turns: {{query}}", max_turns: 2}
  usd: {kind: claude, prompt: "as usd: {{query}}", usd: 0.4}
  slow: {kind: claude, prompt: "as slow: {{query}}", tools: [Bash], timeout: 20s, stall: 10s}
  deaf: {kind: claude, prompt: "as deaf: {{query}}", mcp_servers: {dead: {run: ["false"]}}}
  lacking: {kind: claude, prompt: "as lacking: {{query}}", tools: [Read, Reed]}
  other: {kind: claude, prompt: "as other: {{query}}"}
  absent: {kind: claude, prompt: "as absent: {{query}}", mcp_servers: {none: {run: [no-such-server]}}}
suites: [{suite: agent, arms: [turns, usd, slow, deaf, lacking, other, absent]}]`})
	var card results.Scorecard
	b.Run(4, "run", "sweep.yaml", "--slots", "3", "--json").JSON(&card)
	for arm, want := range map[string]string{
		"turns":   "scored turns-limit after 2 [src/Pantry/Basket.cs]",
		"usd":     "scored usd-limit after 3 [src/Pantry/Basket.cs]",
		"slow":    "scored timeout after 1 []", // a quiet tool is no wedge
		"deaf":    "lost mcp-unavailable after 0 []",
		"lacking": "lost tool-denied after 0 []",
		"other":   "lost version-mismatch after 1 []",
		"absent":  "skipped tool-absent after 0 []",
	} {
		job, _ := b.job(card.Run, arm)
		if got := fmt.Sprintf("%s %s after %d %v", job.Status, job.Reason, len(b.requests(arm)), job.Answer); got != want {
			t.Errorf("%s: %s (%s), want %s", arm, got, job.Detail, want)
		}
	}
}
