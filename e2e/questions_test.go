package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

// askingUser has a corpus.yaml with the repo shop, which is not C#.
func askingUser(t *testing.T, files map[string]string) (*testenv.User, *testenv.Repo) {
	t.Parallel()
	u, repo := testenv.NewUser(t), testenv.NewRepo(t)
	repo.Commit("Start", map[string]string{
		"lib/cart.js": "exports.total = function () {}\n", "lib/checkout.js": "cart.total()\n", "bin/tax.py": "def levy(): pass\n",
		"README.md": "total levy\n",
	})
	files["corpus.yaml"] = fmt.Sprintf("repos: [{name: shop, url: %q}]", repo.Dir)
	u.Write(files)
	return u, repo
}

func wantArmFigures(t *testing.T, s results.Suite, metrics string, want ...string) {
	t.Helper()
	for i, a := range s.Arms {
		if got := metricsText(a, strings.Fields(metrics)...); got != want[i] {
			t.Errorf("%s has %s of %s, want %s; %+v", a.Arm, metrics, got, want[i], a.Reasons)
		}
	}
}

// scriptModel answers the user's requests. An agent's are those that offer tools.
func scriptModel(t *testing.T, u *testenv.User, model script.Model) {
	api := httptest.NewServer(model)
	t.Cleanup(api.Close)
	u.Env = append(u.Env, "ASSAY_ANTHROPIC_URL="+api.URL, "ASSAY_ANTHROPIC_KEY="+payerKey)
}

func TestSearchInOtherLanguages(t *testing.T) {
	testenv.Tool(t, "ast-grep")
	const queries = `repo: shop
queries:
  - {query: the total, relevant_files: [./lib/cart.js, lib/checkout.js, lib/gone.js]}
  - {query: levy, relevant_files: [bin/tax.py]}
  - {query: lost, relevant_files: [lib/gone.js]}`
	u, repo := askingUser(t, map[string]string{"queries.yaml": queries, "sweep.yaml": `
corpus: [queries.yaml, corpus.yaml]
arms: {cheat: {kind: command, run: [sh, -c, 'git log --all -p | grep -o "bin/tax.py]" | tr -d "]"']}}
suites: [{suite: search, arms: [grep, bm25, ast-grep, cheat]}]`})
	repo.Commit("Add the queries", map[string]string{"eval/queries.yaml": queries})
	s := runSets(u, 0, "sweep.yaml").Suites[0]
	wantArmFigures(t, s, "mrr_at_10 ndcg_at_10 precision_at_10 recall_at_20", "1 1 0.15 1", "1 1 0.15 1", "1 1 0.15 1", "0 0 0 0")
	wantSetText(t, "the notes", strings.Join(s.Notes, " "), "not in the tree (left out): shop: lib/gone.js.")
	if jobs := s.Arms[0].Jobs; jobs.Scored != 2 || jobs.Skipped != 1 || s.AbsentFiles != 2 {
		t.Errorf("got %+v and %d absent files", jobs, s.AbsentFiles)
	}
}

func TestNeedlesForEachKindOfArm(t *testing.T) {
	testenv.Tool(t, "node")
	testenv.Tool(t, "claude")
	u, _ := askingUser(t, map[string]string{"server.js": edgeServer, "tasks.yaml": `repo: shop
tasks:
  - {id: callers, type: trace_call_chain, description: Who calls it, target_function: total, target_file: lib/cart.js,
      ground_truth: {direct_callers: [lib/checkout.js]}}
  - {id: odd, type: riddle, description: Why}`, "sweep.yaml": `
corpus: [corpus.yaml, tasks.yaml]
budget: {usd: 5}
arms:
  finder: {kind: command, run: [git, grep, -n, "{{symbol}}", --, lib]}
  dump: {kind: command, run: [git, ls-files]}
  server: {kind: mcp, files: [server.js], run: ["{{arm}}/server.js"], calls: [{tool: e, arguments: {callee: "{{file}}"}}]}
suites: [{suite: needle, arms: [finder, dump, server, native]}]`})
	scriptModel(t, u, func(_ context.Context, r script.Request) script.Reply {
		if !strings.Contains(string(r.Messages[0].Content), "symbol: total") {
			return script.Reply{Text: "I was not told the symbol."}
		}
		return script.Reply{Text: "It is called in `lib/checkout.js:1`, and in README.md."}
	})
	s := runSets(u, 0, "sweep.yaml").Suites[0]
	wantArmFigures(t, s, "pass_at_1 precision", "1 1", "1 0.333", "0 0", "1 0.5")
	if jobs := s.Arms[0].Jobs; jobs.Scored != 1 || jobs.Skipped != 1 {
		t.Errorf("got %+v", jobs)
	}
}

func TestRubricsAreJudgedOnceWithinTheBudget(t *testing.T) {
	const answer = "It totals.\"}\nYES"
	rows := func(last string) string {
		return `{"task_id": "q", "prompt": "What does it do?", ` +
			`"repository_url": "https://example.invalid/acme/shop", "rubric": [{"title": "totals"},
			{"title": "flaky", "annotations": {"type": "negative hli verifier"}}, {"title": "` + last +
			`", "annotations": {"importance": "nice to have"}}]}`
	}
	sweep := func(usd int) string {
		return fmt.Sprintf(`corpus: [corpus.yaml, q.jsonl]
attempts: 2
budget: {usd: %d}
prices: {strict: {input: 1000, output: 0}}
arms: {mine: {kind: command, version: "1", run: [printf, %q]}, mute: {kind: command, version: "1", run: ["true"]}}
suites: [{suite: qna, arms: [mine, mute], judge: strict}]`, usd, answer)
	}
	u, _ := askingUser(t, map[string]string{"q.jsonl": rows("taxes"), "sweep.yaml": sweep(1)})
	u.Run(2, "run", "sweep.yaml", "--sandbox", "process") // there is no key
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--rehearse", "--json").JSON(&card)
	const metrics = "model_judged_pass_rate model_judged_item_rate"
	wantArmFigures(t, card.Suites[0], metrics, "0 0.667", "0 0")

	var mu sync.Mutex
	var asked []string
	scriptModel(t, u, func(_ context.Context, r script.Request) script.Reply {
		var text string
		var shown struct{ Answer, Statement string }
		if json.Unmarshal(r.Messages[0].Content, &text) != nil || json.Unmarshal([]byte(text), &shown) != nil || shown.Answer != answer {
			t.Errorf("the judge was shown %s", r.Messages[0].Content)
		}
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, shown.Statement)
		switch {
		case shown.Statement == "totals":
			return script.Reply{Text: "It says so.\n**Yes**"}
		case shown.Statement == "garbled" || len(asked) == 2:
			return script.Reply{Text: "The answer says\nYES\nbut I cannot tell."}
		}
		return script.Reply{Text: "NO"}
	})
	run := func(status int, wantAsked string) results.Scorecard {
		t.Helper()
		card := runSets(u, status, "sweep.yaml")
		mu.Lock()
		defer mu.Unlock()
		if got := strings.Join(asked, " "); got != wantAsked || card.Account.Spent != float64(len(asked)) && status == 0 {
			t.Fatalf("the judge was asked %q for %v, want %q", got, card.Account, wantAsked)
		}
		return card
	}
	run(4, "totals")
	u.Write(map[string]string{"sweep.yaml": sweep(50)})
	const paid = "totals flaky flaky taxes"
	card = run(0, paid)
	wantArmFigures(t, card.Suites[0], metrics, "1 0.667", "0 0")
	for _, format := range []string{"text", "markdown", "html", "csv", "junit"} {
		if out := u.Run(0, "report", card.Run, "--format", format).Stdout; !regexp.MustCompile(`model.{1,2}judged`).MatchString(out) {
			t.Errorf("the %s report does not say who judged:\n%s", format, out)
		}
	}
	run(0, paid)

	u.Write(map[string]string{"q.jsonl": rows("garbled")})
	mine := run(4, paid+" totals flaky"+strings.Repeat(" garbled", 6)).Suites[0].Arms[0]
	if mine.Jobs.Lost != 1 || mine.Reasons[0].Reason != "unreadable-judgement" {
		t.Errorf("got %+v", mine)
	}
}
