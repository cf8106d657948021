package local

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"

	"assay/corpus"
	"assay/internal/fault"
	"assay/internal/git"
	"assay/internal/ledger"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/api"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/orchestrator/webhook"
	"assay/proto"
	"assay/worker/gateway"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// machine is a runtime with no Docker engine and no API key, and a record of its messages.
type machine struct {
	*Runtime
	t    *testing.T
	mu   sync.Mutex
	said string
}

func newMachine(t *testing.T) *machine {
	home := testenv.TempDir(t)
	t.Setenv("DOCKER_HOST", "unix://"+home+"/no-engine")
	m := &machine{t: t}
	m.Runtime = &Runtime{Log: zap.NewNop(), Say: m.say, Env: Env{
		Home: fixed(home, nil), Limits: fixed(Limits{cache: 1 << 30, free: 1 << 20}, nil), ReplaceFeeds: fixed(false, nil),
		CleanBuilds:    fixed(false, nil),
		RehearsalStall: fixed(0.0, nil), Hook: fixed[*webhook.Hook](nil, nil), Upstream: fixed[*gateway.Upstream](nil, nil),
		Others: fixed[map[gateway.Provider]*gateway.Upstream](nil, nil),
	}}
	m.Env.DatabaseURL = testenv.DatabaseURL(t)
	t.Cleanup(m.Close)
	return m
}

func (m *machine) say(line string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.said += line + "\n"
}

// withKey gives the machine a key for an API that no request may reach.
func (m *machine) withKey() *machine {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { m.t.Error("the model was called") }))
	m.t.Cleanup(server.Close)
	m.Env.Upstream = fixed(gateway.NewUpstream(server.URL, "dummy"))
	return m
}

const (
	freeSweep = "suites: [{suite: localize, arms: [grep]}]"
	paidSweep = `budget: {usd: 1}
arms:
  agent: {kind: claude}
  absent: {kind: command, run: [no-such-program]}
suites: [{suite: localize, arms: [agent, absent]}]`
)

func (m *machine) plan(text string) *proto.Plan {
	doc, err := strict.Parse("sweep.yaml", []byte("corpus: builtin:sample\n"+text))
	testenv.Check(m.t, err)
	s, err := sweep.FromDoc(doc)
	testenv.Check(m.t, err)
	home, _ := m.Env.Home()
	draft, err := plan.Compile(m.t.Context(), s, corpus.Locator{Mirrors: git.MirrorsIn(home)})
	testenv.Check(m.t, err)
	l, err := m.Ledger(m.t.Context())
	testenv.Check(m.t, err)
	testenv.Check(m.t, draft.Ship(m.t.Context(), api.Store(&api.Service{Ledger: l})))
	return draft.Plan
}

func wantRefusal(t *testing.T, err error, text string) {
	t.Helper()
	if !fault.IsInput(err) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want bad input that says %q", err, text)
	}
}

func TestAPaidRunNeedsAKeyAndContainers(t *testing.T) {
	m := newMachine(t)
	free, paid := m.plan(freeSweep), m.plan(paidSweep)
	testenv.Check(t, m.Env.RequireKey(free))
	wantRefusal(t, m.Env.RequireKey(paid), `arm "agent" calls the model, and there is no key`)
	testenv.Check(t, m.withKey().Env.RequireKey(paid))
	for provider, variable := range map[string]string{"openai": "ASSAY_OPENAI_KEY", "my-lab": "ASSAY_PROVIDER_MY_LAB_URL"} {
		two := proto.Clone(paid)
		two.Suites[0].Arms = append(two.Suites[0].Arms, &proto.Arm{Name: "second", Agent: &proto.Agent{Provider: provider}})
		wantRefusal(t, m.Env.RequireKey(two), "set "+variable)
	}

	got := []string{SandboxFor(free, ""), SandboxFor(paid, ""), SandboxFor(paid, "process")}
	if !slices.Equal(got, []string{"", "docker", "process"}) {
		t.Errorf("the sandboxes are %q", got)
	}
	_, err := m.Start(t.Context(), "pool", paid, Options{Slots: 1})
	wantRefusal(t, err, "need containers")
	paid.Sandbox = "process"
	_, err = m.Start(t.Context(), "pool", paid, Options{Slots: 1})
	testenv.Check(t, err)
}

func TestABaselineIsNotPaidForWithoutATreatment(t *testing.T) {
	testenv.Slow(t)
	m := newMachine(t)
	p, probes := m.plan(paidSweep), map[string]*proto.Probe{}
	for digest := range plan.Toolsets(p) {
		probes[digest] = &proto.Probe{Version: "1"}
	}
	testenv.Check(t, requireTreatments(t.Context(), m.ledger, "pool", p, probes))
	for digest, toolset := range plan.Toolsets(p) {
		if toolset.Arm.Name == "absent" {
			probes[digest] = &proto.Probe{Problem: "it is not installed"}
		}
	}
	wantRefusal(t, requireTreatments(t.Context(), m.ledger, "pool", p, probes), "absent: it is not installed")
}

func TestOnlyUnpaidToolsetsThatNameNoSandboxFallBackFromContainers(t *testing.T) {
	m := newMachine(t).withKey()
	t.Setenv("DOCKER_HOST", testenv.NewEmptyEngine(t).Host)
	paid := &proto.Toolset{Arm: m.plan(paidSweep).PaidArm()}
	tool := &proto.Arm{Name: "tool", Kind: proto.KindNoop}
	runner, err := m.Runner(t.Context(), m.ledger, Options{})
	testenv.Check(t, err)
	for name, toolset := range map[string]*proto.Toolset{"paid": paid, "in docker": {Arm: tool, Sandbox: "docker"}} {
		if probe := runner.Probe(t.Context(), toolset); !strings.Contains(probe.Problem, "cannot build the image") {
			t.Errorf("%s: %v", name, probe)
		}
	}
	open := &proto.Toolset{Arm: tool}
	for range 2 {
		if probe := runner.Probe(t.Context(), open); probe.Problem != "" || probe.Sandbox != "process" || open.Sandbox != "" {
			t.Errorf("%v has the probe %v", open, probe)
		}
	}
	if strings.Count(m.said, "using the process sandbox") != 1 {
		t.Errorf("want one warning in:\n%s", m.said)
	}
	runner, err = m.Runner(t.Context(), m.ledger, Options{Sandbox: "docker"})
	testenv.Check(t, err)
	if probe := runner.Probe(t.Context(), open); probe.Problem == "" {
		t.Errorf("with --sandbox docker: %v", probe)
	}
}

func TestARunThatAChildLeftIsResumed(t *testing.T) {
	testenv.Slow(t)
	m, ctx, options := newMachine(t), t.Context(), Options{Sandbox: "process", Slots: 1}
	p, child := m.plan(freeSweep), m.Child()
	session, err := child.Start(ctx, "pool", p, options)
	testenv.Check(t, err)
	submitted, err := session.Submit(ctx, p)
	testenv.Check(t, err)
	child.Close()
	testenv.Eventually(t, "the pool has no leader", func() bool {
		led, err := m.ledger.IsLed(ctx, "pool")
		testenv.Check(t, err) // the parent's ledger is still open
		return !led
	})

	service, ref := &api.Service{Ledger: m.ledger}, api.RunRef{Run: submitted.Run}
	run, err := api.FindRun.Call(ctx, service, ref)
	testenv.Check(t, err)
	secondClick, driven, reopened := make(chan struct{}), make(chan struct{}), 0
	resume := m.Resumer(ctx, options, func(s *Session, run string) {
		<-secondClick
		s.Drive(ctx, run, func(_ context.Context, _ string, finished <-chan struct{}) error { <-finished; return nil })
		close(driven) // which panics if there is a second session
	})
	for range 2 {
		testenv.Check(t, resume(ctx, run, func(context.Context) error { reopened++; return nil }))
	}
	close(secondClick)
	<-driven
	status, err := api.Status.Call(ctx, service, ref)
	testenv.Check(t, err)
	if status.State != ledger.RunDone || status.Jobs.Scored == 0 || reopened != 2 {
		t.Errorf("reopened %d times, and ended as %+v", reopened, status)
	}
}

func TestTheEnvironmentIsReadOnceAndLosesItsSecrets(t *testing.T) {
	const token = "a-token-of-the-test-alone"
	for name, value := range map[string]string{
		"ASSAY_HOME": "", "XDG_DATA_HOME": "/data", "ASSAY_ALLOW_HOST": "a.test, b.test", "ASSAY_MIN_FREE": "lots",
		"ASSAY_NUGET_MODE": " Replace ", "ASSAY_TOKEN": token, "ASSAY_READ_TOKEN": "", "ASSAY_TOOLS": t.TempDir(),
		gateway.KeyVariable: "dummy", gateway.URLVariable: "",
	} {
		t.Setenv(name, value)
	}
	env := ReadEnv()
	t.Setenv("XDG_DATA_HOME", "/elsewhere")
	home, errHome := env.Home()
	replace, errFeeds := env.ReplaceFeeds()
	tokens, errTokens := env.Tokens()
	testenv.Check(t, errors.Join(errHome, errFeeds, errTokens, env.RequireKeyFor("the test", "nothing")))
	if home != "/data/assay" || !replace || tokens.Full != token || !slices.Equal(env.AllowHosts, []string{"a.test", "b.test"}) {
		t.Errorf("home %s, replace %t, hosts %q", home, replace, env.AllowHosts)
	}
	_, err := env.Limits()
	wantRefusal(t, err, "ASSAY_MIN_FREE must be a size")
	if os.Getenv("ASSAY_TOKEN") != "" || os.Getenv(gateway.KeyVariable) != "" {
		t.Error("a child process would inherit a secret")
	}
}

func TestEachAgentsBaselineNeedsATreatmentOfItsOwn(t *testing.T) {
	testenv.Slow(t)
	m := newMachine(t)
	p := m.plan(`budget: {usd: 1}
arms:
  bare: {kind: claude}
  mine: {kind: claude, system_prompt: Be brief.}
  opus: {kind: claude, model: opus}
  opus-mine: {kind: claude, model: opus, system_prompt: Be brief.}
suites: [{suite: localize, arms: [bare, mine, opus, opus-mine]}]`)
	for absent, baseline := range map[string]string{"mine": "bare", "opus-mine": "opus"} {
		probes := map[string]*proto.Probe{}
		for digest, toolset := range plan.Toolsets(p) {
			probes[digest] = &proto.Probe{Version: "1"}
			if toolset.Arm.Name == absent {
				probes[digest].Problem = "it is not installed"
			}
		}
		wantRefusal(t, requireTreatments(t.Context(), m.ledger, "pool", p, probes), "the baseline "+baseline+" can start")
	}
}
