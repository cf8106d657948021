package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/script"
)

// shellSweep writes a loop sweep on one shell task, for agents that tell the script their names.
func (b *rolloutBench) shellSweep(settings string, arms ...string) {
	var entries []string
	for _, arm := range arms {
		name, own, _ := strings.Cut(arm, " ")
		entries = append(entries, fmt.Sprintf("%s: {kind: claude, prompt: 'as %[1]s: {{query}}', %s}", name, own))
	}
	names := slices.Clone(arms)
	for i := range names {
		names[i], _, _ = strings.Cut(names[i], " ")
	}
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(b.t, 1, ""),
		"sweep.yaml": fmt.Sprintf("%s%s\narms: {%s}\nsuites: [{suite: loop, arms: [%s], rollouts: 1}]",
			rolloutPrices, settings, strings.Join(entries, ", "), strings.Join(names, ", ")),
	})
}

func TestWhatTheModelDoesIsScoredAndWhatTheAPIDoesIsNot(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(_ context.Context, who string, n int, r script.Request) script.Reply {
		fix := rolloutBash(testenv.ShellFix(1))
		switch {
		case who == "overloaded" && n <= 3: // the tool that it had begun to call must not run
			return script.Reply{Calls: []script.Call{rolloutBash("echo ran >> notes")}, ErrorType: "overloaded_error"}
		case who == "reckless":
			return rolloutStep(r, "Done.", rolloutBash(`rm -rf "$DIR"/*`), rolloutBash("echo a > .git/notes"), fix)
		case len(r.Calls()) == 0 || who == "overloaded":
			return rolloutStep(r, "Done.", fix)
		case who == "refuser":
			return script.Reply{Text: "I", Stop: "refusal"}
		case who == "wordy":
			return script.Reply{Text: "and so on", Stop: "max_tokens"}
		}
		return script.Reply{
			Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "prompt is too long: 250000 tokens > 200000 maximum",
		}
	})
	want := map[string]string{"overloaded": "", "reckless": "", "refuser": "refusal", "wordy": "output-limit", "full": "context-limit"}
	b.shellSweep("attempts: 1", "overloaded", "reckless", "refuser", "wordy", "full")
	card := runJSON(b.User, 0, "run", "sweep.yaml")
	for _, arm := range card.Suites[0].Arms {
		job, _ := b.job(card.Run, arm.Arm)
		if job.Reason != want[arm.Arm] || len(job.Attempts) != 1 || arm.Metrics["pass_at_1"].Value != 1 || len(job.Edited) != 1 {
			t.Errorf("%s edited %q and passes %v, after the attempts %q", arm.Arm, job.Edited, arm.Metrics["pass_at_1"].Value, wedgeStory(job))
		}
	}
}

func TestARolloutsCapCountsItsRestarts(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		if len(r.Calls()) == 3 {
			return script.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "this history is not valid"}
		}
		return script.Reply{Calls: []script.Call{rolloutBash(testenv.ShellFix(1))}}
	})
	b.shellSweep("", "capped usd: 0.5")
	card := runJSON(b.User, 0, "run", "sweep.yaml")
	job, account := b.job(card.Run, "capped")
	if job.Reason != "usd-limit" || account.Turns != 1 || math.Abs(account.WastedUsd-0.45) > 1e-9 {
		t.Errorf("%s with %v, after the attempts %q", job.Reason, account, wedgeStory(job))
	}
	b.wantSpent(card.Run, 4*0.15)
	wantText(t, b.Run(0, "report").Stdout, "met the dollar limit early")
}

func TestCheckpointsStoreOnlyWhatIsNew(t *testing.T) {
	testenv.Tool(t, "claude")
	const turns, resultBytes, fileBytes = 16, 12_000, 300_000
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		calls := []script.Call{rolloutBash(fmt.Sprintf("head -c %d /dev/urandom | base64 > big", fileBytes))}
		for range turns {
			calls = append(calls, rolloutBash(fmt.Sprintf("echo %s >> big; head -c %d /dev/urandom | base64", rand.Text(), resultBytes)))
		}
		return rolloutStep(r, "Done.", calls...)
	})
	b.shellSweep("", "long")
	runJSON(b.User, 0, "run", "sweep.yaml")
	stored := b.Run(0, "psql", "--", "-At", "-c", "SELECT sum(length(data)) FROM public.blob_chunks").Stdout
	var bytes int
	// The patch alone, stored whole at every turn, would be more.
	if json.Unmarshal([]byte(stored), &bytes) != nil || bytes > turns*fileBytes*3/4 {
		t.Errorf("%d turns stored %s bytes", turns, stored)
	}
}

func TestABaselineIsNotBoughtWithoutATreatment(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(context.Context, string, int, script.Request) script.Reply { return script.Reply{Text: "Done."} })
	b.shellSweep("", "base", "absent mcp_servers: {x: {run: [no-such-server]}}")
	wantText(t, b.Run(2, "run", "sweep.yaml", "--sandbox", "process").Stderr, "no-such-server is not installed", "not paid for")
	b.shellSweep("attempts: 1", "base", `crashes mcp_servers: {x: {run: ["false"]}}`)
	wantText(t, b.Run(4, "run", "sweep.yaml", "--sandbox", "process").Stderr, proto.ReasonNoTreatment, "did not connect")
	if n := len(b.requests("base")); n != 0 {
		t.Errorf("the baseline made %d requests", n)
	}
}

func TestDoctorSendsOneSmallRequest(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		if r.Header.Get("Anthropic-Workspace-Id") != "wrkspc_01" {
			return script.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "anthropic-workspace-id is required"}
		}
		return script.Reply{Text: "OK"}
	})
	wantText(t, b.Run(0, "doctor").Stdout, "in ASSAY_ANTHROPIC_KEY, for the API at http://127.0.0.1")
	wantText(t, b.Run(1, "doctor", "--model", "--sandbox", "process").Stdout, "set ASSAY_ANTHROPIC_WORKSPACE")
	b.Env = append(b.Env, "ASSAY_ANTHROPIC_WORKSPACE=wrkspc_01")
	out := b.Run(0, "doctor", "--model", "--sandbox", "process")
	wantText(t, out.Stderr, "will cost at most about $0.021")
	wantText(t, out.Stdout, "it answered Claude Code through the gateway")
	if requests := b.requests(""); len(requests) != 2 || len(requests[1].Tools) != 0 {
		t.Errorf("%d requests", len(requests))
	}
}

func TestAFewRehearsedTasksAreVerifiedForThePaidRun(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(context.Context, string, int, script.Request) script.Reply { return script.Reply{Text: "Done."} })
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 3, ""), "sweep.yaml": rolloutPrices + "suites: [{suite: loop, arms: [native], rollouts: 2}]",
	})
	wantText(t, b.Run(2, "run", "sweep.yaml", "--rehearse-tasks", "0").Stderr, "a number of tasks")
	if card := runJSON(b.User, 0, "run", "sweep.yaml", "--rehearse-tasks", "1"); card.Suites[0].Arms[0].Jobs.Scored != 1 {
		t.Errorf("rehearsed %+v", card.Suites[0].Arms[0].Jobs)
	}
	wantText(t, b.Run(0, "plan", "sweep.yaml", "--sandbox", "process").Stdout, "14 to run, 1 reused")
}

func TestALongWaitShowsWithItsCause(t *testing.T) {
	testenv.Tool(t, "claude")
	b := newRolloutBench(t, func(context.Context, string, int, script.Request) script.Reply {
		return script.Reply{Status: http.StatusTooManyRequests, ErrorType: "rate_limit_error", Text: "30,000 tokens a minute", RetryAfter: "1"}
	})
	b.shellSweep("", "waits")
	// The wait is made older as it is noted, so that the test need not last a minute.
	testenv.Exec(t, b.database, `
		CREATE FUNCTION age() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.since = now() - interval ''3 minutes''; RETURN NEW; END';
		CREATE TRIGGER age BEFORE INSERT OR UPDATE ON waits FOR EACH ROW EXECUTE FUNCTION age()`)
	hook := newHookServer(t)
	b.Env = append(b.Env, "ASSAY_WEBHOOK_URL="+hook.URL)
	run := b.Command("run", "sweep.yaml", "--sandbox", "process")
	testenv.Check(t, run.Start())
	defer func() { _, _ = run.Process.Kill(), run.Wait() }()
	const want = "1 job waiting for 3 min: the model's API answered 429 rate_limit_error: 30,000 tokens a minute"
	testenv.Eventually(t, "the status shows the wait", func() bool {
		time.Sleep(time.Second)
		return strings.Contains(b.Run(0, "status").Stdout, want)
	})
	testenv.Eventually(t, "the webhook is told", func() bool { return strings.Contains(hook.texts(), "30,000 tokens a minute") })
}

// hookServer keeps what a webhook is sent.
type hookServer struct {
	*httptest.Server
	mu   sync.Mutex
	sent strings.Builder
}

func newHookServer(t *testing.T) *hookServer {
	h := new(hookServer)
	h.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		_, _ = io.Copy(&h.sent, r.Body)
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *hookServer) texts() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sent.String()
}
