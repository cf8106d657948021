package gateway_test

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/script"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	key  = "real-key-0123"
	turn = `{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}]}`
	// cost is that of the script's 1,000 input and 50 output tokens, at the prices below.
	cost = 0.1 + 0.025
)

// world is a claimed job of a run with a budget, and a gateway to a scripted model.
type world struct {
	*testing.T
	ledger  *ledger.Ledger
	job     *proto.Job
	gateway *gateway.Gateway
	api     string
}

func newWorld(t *testing.T, budget float64, model script.Model) *world {
	ctx, l := t.Context(), testenv.Ledger(t)
	toolset := &proto.Toolset{Arm: &proto.Arm{Kind: proto.KindClaude}}
	drafts := []ledger.Draft{{Arm: "a", Toolset: toolset.Digest(), Stem: "00", Scope: ledger.SweepScope("s")}}
	prices := map[string]*proto.Price{"m": {Input: 100, Output: 500}}
	task := ledger.TaskDraft{Task: &proto.Task{Id: "t"}, Jobs: drafts}
	testenv.Check(t, l.CreateRun(ctx, ledger.NewRun{
		ID:   "run",
		Plan: &proto.Plan{Suites: []*proto.Suite{{}}, Budget: &proto.Budget{Usd: budget, Prices: prices}},
		Work: ledger.Work{Toolsets: map[string]*proto.Toolset{toolset.Digest(): toolset}, Tasks: slices.Values([]ledger.TaskDraft{task})},
	}))
	testenv.Check(t, l.Pin(ctx, "run", toolset.Digest(), &proto.Probe{}))
	_, admitErr := l.Admit(ctx, "run")
	_, renewErr := l.Renew(ctx, ledger.Worker{ID: "w"}, 100*ledger.DefaultLease)
	_, assignErr := l.Assign(ctx, []ledger.Assignment{{Job: 1, Worker: "w"}})
	jobs, claimErr := l.Claim(ctx, "w", []int64{1})
	testenv.Check(t, errors.Join(admitErr, renewErr, assignErr, claimErr))
	api := httptest.NewServer(model)
	t.Cleanup(api.Close)
	upstream, err := gateway.NewUpstream(api.URL, key)
	testenv.Check(t, err)
	return &world{t, l, jobs[0], &gateway.Gateway{Upstream: upstream, Ledger: l}, api.URL}
}

// open returns a proxy, and a function that posts to it as the subject would.
func (w *world) open(terms gateway.Terms) (*gateway.Proxy, func(path, body string) (int, string)) {
	terms.Attempt, terms.Models = attempt.New(w.job), []string{"m"}
	proxy, err := w.gateway.Open(w.Context(), terms)
	testenv.Check(w, err)
	server, token := httptest.NewServer(proxy), proxy.Token
	w.Cleanup(server.Close)
	w.Cleanup(proxy.Close)
	return proxy, func(path, body string) (int, string) {
		req, _ := http.NewRequestWithContext(w.Context(), http.MethodPost, server.URL+path, strings.NewReader(body))
		req.Header.Set("X-Api-Key", token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return 0, err.Error()
		}
		defer resp.Body.Close()
		text, _ := io.ReadAll(resp.Body)
		return resp.StatusCode, string(text)
	}
}

func (w *world) spent() float64 {
	account, err := w.ledger.Account(w.Context(), "run")
	testenv.Check(w, err)
	return account.Spent
}

func (w *world) wantSpent(usd float64) {
	w.Helper()
	if got := w.spent(); math.Abs(got-usd) > 1e-9 {
		w.Errorf("spent $%v, want $%v", got, usd)
	}
}

func answer(context.Context, script.Request) script.Reply { return script.Reply{Text: "ok"} }

func TestMetersUntilTheBudgetIsSpent(t *testing.T) {
	testenv.Slow(t)
	w := newWorld(t, 0.3, func(_ context.Context, r script.Request) script.Reply {
		if r.Header.Get("X-Api-Key") != key {
			t.Errorf("the API got the key %q", r.Header.Get("X-Api-Key"))
		}
		return script.Reply{Text: "ok"}
	})
	proxy, post := w.open(gateway.Terms{})
	for i, body := range []string{turn, strings.Replace(turn, "true", "false", 1), turn} {
		if status, text := post("/v1/messages", body); status != http.StatusOK || !strings.Contains(text, "ok") {
			t.Fatalf("request %d: %d %s", i, status, text)
		}
	}
	status, _ := post("/v1/messages", turn)
	if f := attempt.Classify(proxy.Err(), ""); status == http.StatusOK || f.Reason != proto.ReasonBudgetSpent || !f.HandBack {
		t.Errorf("beyond the budget: status %d, %+v", status, f)
	}
	if u := proxy.Usage(); u.Turns != 3 || u.Tokens != 3150 {
		t.Errorf("usage %+v", u)
	}
	w.wantSpent(3 * cost)
}

func TestOpensOnlyMessagesForTheArmsModels(t *testing.T) {
	w := newWorld(t, 10, func(_ context.Context, r script.Request) script.Reply {
		t.Errorf("a request for %q got through", r.Model)
		return script.Reply{}
	})
	proxy, post := w.open(gateway.Terms{})
	for _, c := range [][2]string{
		{"/v1/files", turn},
		{"/v1/messages/batches", turn},
		{"/v1/messages", `{"model":"other","messages":[]}`},
		{"/v1/messages", `{"model":"other","MODEL":"m","messages":[]}`},
		{"/v1/messages", `{"model":"m","messages":[],"tools":[{"type":"web_fetch_20250910","name":"web_fetch"}]}`},
		{"/v1/messages", `{"model":"m","messages":[],"mcp_servers":[{"type":"url"}]}`},
		{"/v1/messages", `{"model":"m","messages":[{"content":[{"type":"document","source":{"type":"url","url":"x"}}]}]}`},
	} {
		if status, _ := post(c[0], c[1]); status != http.StatusBadRequest && status != http.StatusNotFound {
			t.Errorf("%v: status %d", c, status)
		}
	}
	proxy.Close()
	if status, _ := post("/v1/messages", turn); status != http.StatusUnauthorized {
		t.Errorf("the token outlived its attempt: status %d", status)
	}
}

func TestRateLimitsAreWaitedOutWithFewerAtOnce(t *testing.T) {
	const subjects = 8
	var arrived atomic.Int32
	all := make(chan struct{})
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
		n := arrived.Add(1)
		if n == subjects {
			close(all)
		}
		<-all
		if n <= 2*subjects {
			return script.Reply{Status: 429 + 100*int(n%2), ErrorType: "rate_limit_error", RetryAfter: "0.02"}
		}
		return script.Reply{Text: "ok"}
	})
	var group sync.WaitGroup
	for range subjects {
		proxy, post := w.open(gateway.Terms{})
		group.Go(func() {
			if status, text := post("/v1/messages", turn); status != http.StatusOK || proxy.Usage().Waited == 0 {
				t.Errorf("status %d after waiting %s: %s", status, proxy.Usage().Waited, text)
			}
		})
	}
	group.Wait()
	if a, err := w.ledger.Allowance(t.Context(), w.job); err != nil || a.Throttles == 0 {
		t.Errorf("the fleet was not told: %+v, %v", a, err)
	}
	w.wantSpent(subjects * cost)
}

func TestWhatOnlyAUserCanFixPausesTheRun(t *testing.T) {
	testenv.Slow(t)
	for reply, reason := range map[*script.Reply]string{
		{Status: 401, ErrorType: "authentication_error", Text: "invalid key " + key}:                  proto.ReasonBadKey,
		{Status: 400, ErrorType: "invalid_request_error", Text: "anthropic-workspace-id is required"}: proto.ReasonBadKey,
		{Status: 400, ErrorType: "invalid_request_error", Text: "Your credit balance is too low"}:     proto.ReasonNoCredit,
		{Status: 429, ErrorType: "rate_limit_error", ErrorCode: "enforced_spend_limit_reached"}:       proto.ReasonNoCredit,
		{ErrorType: "billing_error", Text: "in the stream, with " + key}:                              proto.ReasonNoCredit,
	} {
		w := newWorld(t, 10, func(context.Context, script.Request) script.Reply { return *reply })
		proxy, post := w.open(gateway.Terms{})
		_, text := post("/v1/messages", turn)
		if f := attempt.Classify(proxy.Err(), ""); f.Reason != reason || !f.Pause || !f.HandBack || strings.Contains(text+f.Error(), key) {
			t.Errorf("%s: %+v; the subject read %s", reason, f, text)
		}
	}
}

func TestACutAnswerIsCountedOnce(t *testing.T) {
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply { return script.Reply{Stall: true} })
	proxy, post := w.open(gateway.Terms{})
	go post("/v1/messages", turn)
	testenv.Eventually(t, "the input is recorded", func() bool { return w.spent() > 0 })
	proxy.Close()
	w.wantSpent(0.1005)
	if proxy.Usage().Turns != 0 {
		t.Errorf("usage %+v", proxy.Usage())
	}
}

func TestStopsAtTheRolloutsLimitAndTheFence(t *testing.T) {
	w := newWorld(t, 10, answer)
	turns := 0
	proxy, post := w.open(gateway.Terms{LimitUSD: 0.2, BeforeTurn: func(context.Context, gateway.Turn) error { turns++; return nil }})
	for range 3 {
		post("/v1/messages", turn)
	}
	w.wantSpent(2 * cost)
	if !errors.Is(proxy.Err(), gateway.ErrRolloutLimit) || turns != 3 {
		t.Errorf("%v after %d checkpoints", proxy.Err(), turns)
	}
	testenv.Check(t, w.ledger.Leave(t.Context(), "w"))
	proxy, post = w.open(gateway.Terms{})
	post("/v1/messages", turn)
	if !errors.Is(proxy.Err(), ledger.ErrFenced) {
		t.Errorf("a stale attempt: %v", proxy.Err())
	}
}

func TestARehearsalIsFreeAndABearerTokenIsSentAsOne(t *testing.T) {
	w := newWorld(t, 0, func(_ context.Context, r script.Request) script.Reply {
		return script.Reply{Text: r.Header.Get("Authorization") + "|" + r.Header.Get("X-Api-Key")}
	})
	rehearsal, err := gateway.NewUpstream(w.api, "Bearer token")
	testenv.Check(t, err)
	_, post := w.open(gateway.Terms{Rehearsal: rehearsal})
	if _, text := post("/v1/messages", turn); !strings.Contains(text, `"Bearer token|"`) {
		t.Errorf("got %s", text)
	}
	w.wantSpent(0)
}
