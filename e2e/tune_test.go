package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/testenv"
	"assay/orchestrator/tune"
	"assay/results"
	"assay/worker/script"
)

// newTuner returns a user with three repositories. In each, only its path points to the file that the change edits.
func newTuner(t *testing.T) *testenv.User {
	u, corpus := testenv.NewUser(t), "repos:\n"
	for _, name := range []string{"alder", "birch", "cedar"} {
		repo := testenv.NewRepo(t)
		repo.Commit("Begin", map[string]string{"Cart.cs": "class Basket {}", "Other.cs": "class Other { int cart; }"})
		head := repo.Commit("Fix the cart of "+name, map[string]string{"Cart.cs": "class Basket { int n; }"})
		corpus += fmt.Sprintf("  - {name: %s, url: %q, commit: %s, changes: [%[3]s]}\n", name, repo.Git("rev-parse", "--show-toplevel"), head)
	}
	u.Write(map[string]string{"corpus.yaml": corpus})
	return u
}

func TestAblationIsComparedWithItsFullArm(t *testing.T) {
	t.Parallel()
	u := newTuner(t)
	u.Write(map[string]string{"sweep.yaml": `corpus: corpus.yaml
arms: {bm25: {matrix: {b: [0, 0.5]}, ablations: [path_weight]}}
suites: [{suite: ranking, arms: [grep, bm25]}]`})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	s := card.Suites[0]
	if len(s.Arms) != 5 || len(s.Contributions) != 2 {
		t.Fatalf("%d arms, and the contributions %+v", len(s.Arms), s.Contributions)
	}
	if c := s.Contributions[1]; c.Arm != "bm25[b=0.5]" || c.Metrics["mrr"].Value != 1 || c.Metrics["mrr"].N != 3 ||
		c.Metrics["mrr"].Low == nil {
		t.Errorf("the contribution is %+v", c)
	}
	if !strings.Contains(strings.Join(s.Notes, "\n"), "Contribution of path_weight to the ndcg_at_10 of bm25[b=0]: +100.0 points (") {
		t.Errorf("the notes are %q", s.Notes)
	}
}

func TestTuneByModel(t *testing.T) {
	t.Parallel()
	u := newTuner(t)
	var mu sync.Mutex
	var prompts []string
	down := true
	model := httptest.NewServer(script.Model(func(_ context.Context, r script.Request) script.Reply {
		mu.Lock()
		defer mu.Unlock()
		if down {
			down = false
			return script.Reply{Status: http.StatusBadRequest, ErrorType: "api_error", Text: "not now"}
		}
		prompts = append(prompts, string(r.Messages[0].Content))
		if len(prompts) > 1 {
			return script.Reply{Text: "I have no more ideas."}
		}
		return script.Reply{
			Text: `Two [short] ideas: [{"hypothesis": "Too far", "params": {"path_weight": 99}}, ` +
				`{"hypothesis": "Names tell", "params": {"path_weight": 4}}]`,
		}
	}))
	t.Cleanup(model.Close)
	write := func(budget float64) {
		u.Write(map[string]string{"sweep.yaml": fmt.Sprintf(`corpus: corpus.yaml
attempts: 1
budget: {usd: %v}
prices: {claude-sonnet-4-6: {input: 1000, output: 0}}
arms: {bm25: {params: {path_weight: 0}}}
suites: [{suite: ranking, arms: [bm25]}]
tune: {arm: bm25, search: model, rounds: 2, params: {path_weight: {min: 0, max: 8}}}`, budget)})
	}
	run := func(status int) (r tune.Result) {
		u.Run(status, "tune", "sweep.yaml", "--sandbox", "process", "--json").JSON(&r)
		return r
	}
	write(1)
	u.Run(2, "tune", "sweep.yaml")
	u.Env = append(u.Env, "ASSAY_ANTHROPIC_URL="+model.URL, "ASSAY_ANTHROPIC_KEY=sk-test-tuner")
	if out := u.Run(4, "tune", "sweep.yaml", "--sandbox", "process"); !strings.Contains(out.Stderr, "not now") {
		t.Errorf("a lost proposal is reported as:\n%s", out.Stderr)
	}
	if out := u.Run(0, "report"); !strings.Contains(out.Stdout, "1 lost") {
		t.Errorf("its run is reported as:\n%s", out.Stdout)
	}
	if r := run(4); r.Spent != 1 || len(prompts) != 1 || len(r.Trials) != 2 {
		t.Fatalf("with a budget for one round, %d were asked: %+v", len(prompts), r)
	}
	write(5)
	r := run(0)
	if r.Spent != 2 || len(prompts) != 2 || len(r.Trials) != 5 {
		t.Fatalf("with a budget for the second round, %d were asked: %+v", len(prompts), r)
	}
	if r.Chosen.Hypothesis != "Names tell" || r.HeldOut.Difference["objective"].Value != 1 || r.HeldOut.Tasks != 1 ||
		!strings.Contains(r.YAML, "params: {path_weight: 4}") {
		t.Errorf("the result is %+v", r)
	}
	if !slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, `may not be "99"`) }) {
		t.Errorf("the notes are %q", r.Notes)
	}
	if seen := strings.Join(prompts, "\n"); strings.Contains(seen, r.HeldOutRepos[0]) ||
		!strings.Contains(seen, "cart of "+r.SearchRepos[0]) || !strings.Contains(seen, "Cart.cs") {
		t.Errorf("with %s held out, the model read:\n%s", r.HeldOutRepos, seen)
	}
}

func TestTuneThroughAServer(t *testing.T) {
	t.Parallel()
	s := &countedSweep{User: newTuner(t), t: t}
	model := httptest.NewServer(script.Model(func(context.Context, script.Request) script.Reply {
		return script.Reply{Text: `[{"hypothesis": "Names tell", "params": {"path_weight": "9"}}]`}
	}))
	t.Cleanup(model.Close)
	fleet := append(slices.Clone(s.Env), "ASSAY_NATS_URL="+fleettest.ListenNATS(t), "ASSAY_TOKEN="+fullToken)
	_, url := s.startLogged(fleet, "serve", "--listen", "127.0.0.1:0")
	s.startLogged(append(fleet, "ASSAY_ANTHROPIC_URL="+model.URL, "ASSAY_ANTHROPIC_KEY=sk-test-tuner"), "worker", "--sandbox", "process")
	s.Env = append(s.Env, "ASSAY_DATABASE_URL=", "ASSAY_SERVER="+url(), "ASSAY_TOKEN="+fullToken)
	s.Write(map[string]string{"sweep.yaml": `corpus: corpus.yaml
budget: {usd: 1}
arms: {mine: {extends: bm25, params: {path_weight: 0}, matrix: {path_weight: [0, 5, 9]}}}
suites: [{suite: ranking, arms: [mine]}]
tune: {arm: mine, rounds: 1}`})
	s.wantIn(s.Run(0, "tune", "sweep.yaml", "--search", "grid").Stdout, "3 settings tried on 2 repos", "+100.0",
		"mine-tuned:\n    extends: bm25\n    params: {path_weight: 5}")
	s.wantIn(s.Run(0, "tune", "sweep.yaml", "--search", "model").Stdout, "hypothesis: Names tell", "params: {path_weight: 9}")
}
