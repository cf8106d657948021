package gateway_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/script"
)

// at moves the world's job to a provider, which the environment describes.
func (w *world) at(provider, api string) *world {
	agent := &proto.Agent{Provider: provider, Api: api}
	w.job.Toolset.Arm.Agent = agent
	w.job.Budget.Prices[agent.PriceName("m")] = &proto.Price{Input: 100, Output: 500, CacheRead: 10}
	others, err := gateway.OthersFromEnvironment()
	testenv.Check(w, err)
	w.gateway.Others = others
	return w
}

func (w *world) atLab(api string) *world {
	w.Setenv("ASSAY_PROVIDER_MY_LAB_URL", w.api+"/v1")
	return w.at("my-lab", api)
}

var openAITurns = map[string][2]string{
	proto.APIResponses: {"/v1/responses", `{"model":"m","stream":true,"input":"hi"}`},
	proto.APIChat:      {"/v1/chat/completions", turn},
}

func TestEachProviderHasItsOwnAddressAndKey(t *testing.T) {
	var got atomic.Value
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got.Store(strings.TrimSpace(r.URL.Path + " " + r.Header.Get("Authorization") + r.Header.Get("X-Api-Key")))
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer api.Close()
	w := newWorld(t, 10, answer)
	t.Setenv("ASSAY_OPENAI_KEY", "sk-openai")
	for _, c := range []struct{ provider, prefix, path, api, sent, endpoint string }{
		{"openai", "ASSAY_OPENAI", "", "responses", "/v1/responses Bearer sk-openai", ""},
		{"openai", "ASSAY_OPENAI", "/v1/", "chat", "/v1/chat/completions Bearer sk-openai", ""},
		{"my-lab", "ASSAY_PROVIDER_MY_LAB", "/api/v1", "chat", "/api/v1/chat/completions", "/api"},
		{"my-lab", "ASSAY_PROVIDER_MY_LAB", "/v1beta/openai", "chat", "/v1beta/openai/chat/completions", "/v1beta/openai"},
		{"my-lab", "ASSAY_PROVIDER_MY_LAB", "/v1", "messages", "/v1/messages", ""},
		{"my-lab", "ASSAY_PROVIDER_MY_LAB", "/v1/team/anthropic", "messages", "/v1/team/anthropic/v1/messages", "/v1/team/anthropic"},
	} {
		t.Setenv(c.prefix+"_URL", api.URL+c.path)
		proxy, _ := w.at(c.provider, c.api).open(gateway.Terms{})
		_, err := proxy.Ask(t.Context(), gateway.Question{Model: "m", Prompt: "hi"})
		endpoint, _ := gateway.Provider(c.provider).Endpoint()
		if got.Load() != c.sent || endpoint != api.URL+c.endpoint || err == nil || !strings.HasSuffix(err.Error(), c.prefix+"_KEY") {
			t.Errorf("%+v: sent to %q, recorded as %s, and refused with %v", c, got.Load(), endpoint, err)
		}
	}
}

func TestTheVariablesOfAllProvidersAreWithdrawn(t *testing.T) {
	t.Cleanup(gateway.Withdraw) // which by then finds none of these
	t.Setenv("ASSAY_OPENAI_KEY", "sk-openai")
	t.Setenv("ASSAY_OPENAI_URL", "")
	t.Setenv("ASSAY_PROVIDER_LAB_URL", "http://lab.test/v1")
	t.Setenv("ASSAY_PROVIDER_NOWHERE_KEY", "sk-nowhere")
	gateway.Withdraw()
	others, err := gateway.OthersFromEnvironment()
	testenv.Check(t, err)
	if len(others) != 2 || others["openai"].Endpoint() != proto.OpenAIEndpoint || others["lab"].Endpoint() != "http://lab.test" {
		t.Errorf("found %v", others)
	}
	if os.Getenv("ASSAY_OPENAI_KEY")+os.Getenv("ASSAY_PROVIDER_NOWHERE_KEY")+os.Getenv("ASSAY_PROVIDER_LAB_URL") != "" {
		t.Error("a child process would inherit a provider's variable")
	}
	t.Setenv("ASSAY_PROVIDER_BAD_URL", "localhost:11434")
	if _, err := gateway.OthersFromEnvironment(); err == nil || !strings.Contains(err.Error(), "ASSAY_PROVIDER_BAD_URL") {
		t.Errorf("an address without a scheme: %v", err)
	}
}

func TestUsageThatComesLastIsMeteredAndEstimatedUntilThen(t *testing.T) {
	for api, request := range openAITurns {
		var stall atomic.Bool
		w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
			return script.Reply{Text: "ok", Cached: 9000, Stall: stall.Load()}
		}).atLab(api)
		proxy, post := w.open(gateway.Terms{})
		post(request[0], request[1])
		post(request[0], strings.Replace(request[1], "true", "false", 1))
		const whole = 2 * (cost + 0.09)
		w.wantSpent(whole)
		stall.Store(true)
		go post(request[0], strings.Replace(request[1], "hi", strings.Repeat("four", 10_000), 1))
		testenv.Eventually(t, "the estimate is recorded", func() bool { return w.spent() > whole+0.01 })
		proxy.Close()
		// It is a little over 10,000 tokens, nine tenths of them cached as in the last answer.
		if cut := w.spent() - whole; cut < 0.19 || cut > 0.191 || proxy.Usage().Turns != 2 {
			t.Errorf("%s: the cut answer cost $%v; usage %+v", api, cut, proxy.Usage())
		}
	}
}

func TestARateLimitInAStreamThatHasBegunCostsNothing(t *testing.T) {
	var requests atomic.Int32
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
		if requests.Add(1) == 1 {
			return script.Reply{ErrorType: "rate_limit_error", ErrorCode: "rate_limit_exceeded"}
		}
		return script.Reply{Text: "ok"}
	}).atLab(proto.APIResponses)
	_, post := w.open(gateway.Terms{})
	request := openAITurns[proto.APIResponses]
	if status, text := post(request[0], request[1]); status != http.StatusOK || requests.Load() != 2 {
		t.Errorf("%d %s, after %d requests", status, text, requests.Load())
	}
	w.wantSpent(cost)
}

func TestAFreeModelAndAnEmptyAccount(t *testing.T) {
	var requests atomic.Int32
	w := newWorld(t, 10, func(context.Context, script.Request) script.Reply {
		if requests.Add(1) == 1 {
			return script.Reply{Text: "ok"}
		}
		return script.Reply{Status: http.StatusTooManyRequests, ErrorType: "insufficient_quota"}
	}).atLab(proto.APIChat)
	w.job.Budget.Prices["m at my-lab"] = &proto.Price{}
	proxy, post := w.open(gateway.Terms{})
	if status, text := post("/v1/chat/completions", turn); status != http.StatusOK || proxy.Usage().Tokens != 1050 {
		t.Errorf("%d %s; usage %+v", status, text, proxy.Usage())
	}
	w.wantSpent(0)
	post("/v1/chat/completions", turn)
	if f := attempt.Classify(proxy.Err(), ""); f.Reason != proto.ReasonNoCredit || !f.Pause {
		t.Errorf("%+v", f)
	}
}

func TestARateLimitHoldsUpItsProviderAlone(t *testing.T) {
	w := newWorld(t, 10, func(_ context.Context, r script.Request) script.Reply {
		if r.API == proto.APIChat {
			return script.Reply{Status: http.StatusTooManyRequests, ErrorCode: "rate_limit_exceeded", RetryAfter: "600"}
		}
		return script.Reply{Text: "ok"}
	})
	atAnthropic := proto.Clone(w.job)
	_, post := w.atLab(proto.APIChat).open(gateway.Terms{})
	go post("/v1/chat/completions", turn)
	testenv.Eventually(t, "the fleet is told", func() bool {
		a, err := w.ledger.Allowance(t.Context(), w.job)
		return err == nil && a.Throttles == 1 && a.Wait > time.Minute
	})
	w.job = atAnthropic
	if a, err := w.ledger.Allowance(t.Context(), w.job); err != nil || a.Throttles != 0 || a.Wait != 0 {
		t.Fatalf("Anthropic's allowance is %+v, %v", a, err)
	}
	_, other := w.open(gateway.Terms{})
	if status, text := other("/v1/messages", turn); status != http.StatusOK {
		t.Errorf("%d %s", status, text)
	}
}
