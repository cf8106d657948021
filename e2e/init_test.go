package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
)

func repoOnGitHub(t *testing.T) (u *testenv.User, r *testenv.Repo) {
	t.Parallel()
	u, r = testenv.NewUser(t), testenv.NewRepo(t)
	u.Dir = r.Dir
	r.Git("remote", "add", "origin", "https://me:s3cret@github.com/shop/till.git")
	r.Commit("Start", map[string]string{"src/price.py": "def round_price(): pass", "src/stock.py": "def count(): pass", "README.md": ""})
	return u, r
}

func readWithoutSecret(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	testenv.Check(t, err)
	if strings.Contains(string(text), "s3cret") {
		t.Errorf("%s holds a credential:\n%s", path, text)
	}
	return string(text)
}

func TestInitLeadsToAScorecard(t *testing.T) {
	u, r := repoOnGitHub(t)
	if out := u.Run(0, "init", "first try").Stdout; !strings.Contains(out, "bundled sample") ||
		!strings.Contains(out, "assay run 'first try/sweep.yaml'") {
		t.Errorf("with one commit:\n%s", out)
	}
	u.Run(0, "plan", "first try/sweep.yaml", "--sandbox", "process")

	r.Commit("Round the price", map[string]string{"src/price.py": "def round_price(): return 1"})
	u.Dir = filepath.Join(r.Dir, "src")
	u.Write(map[string]string{"corpus.yaml": "mine"})
	u.Run(2, "init")
	if _, err := os.Stat(filepath.Join(u.Dir, "sweep.yaml")); err == nil ||
		readWithoutSecret(t, filepath.Join(u.Dir, "corpus.yaml")) != "mine" {
		t.Error("init wrote beside or over a file that was there")
	}
	u.Run(0, "init", "../bench")
	readWithoutSecret(t, filepath.Join(r.Dir, "bench", "corpus.yaml"))
	var card results.Scorecard
	u.Run(0, "run", "../bench/sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	if arms := card.Suites[0].Arms; len(arms) != 2 || arms[0].Metrics["recall"].Value != 1 || arms[1].Jobs.Scored != 1 {
		t.Errorf("got %+v", arms)
	}
}

func TestInitWritesALoopForWhatItFindsOrIsGiven(t *testing.T) {
	u, r := repoOnGitHub(t)
	r.Commit("Start the shop", map[string]string{
		"src/Cart.cs": "", "src/Price.cs": "", "tests/CartTests.cs": "", "tools/names/dist/index.js": "", "rules.md": "Be brief.",
		"tools/names/package.json":     `{"dependencies": {"zod": "4"}}`,
		".claude/skills/find/SKILL.md": "---\ndescription: Finds things.\n---\nLook.",
		".claude/skills/bad/SKILL.md":  "No front matter.",
		".mcp.json": "\ufeff" + `{"mcpServers": {"web": {"command": "npx", "args": ["x"]}, "gone": {"command": "no-such-tool"},
			"names": {"command": "node", "args": ["tools/names/dist/index.js"], "env": {"KEY": "s3cret"}}}}`,
	})
	r.Commit("Refuse an empty cart", map[string]string{"src/Cart.cs": "1", "tests/CartTests.cs": "1"})
	r.Commit("Round the price down", map[string]string{"src/Cart.cs": "2", "src/Price.cs": "2"})
	armOf := func(dir string) *proto.Arm {
		readWithoutSecret(t, filepath.Join(r.Dir, dir, "loop.yaml"))
		s, err := sweep.Load(filepath.Join(r.Dir, dir, "loop.yaml"))
		testenv.Check(t, err)
		draft, err := plan.Compile(t.Context(), s, corpus.Locator{})
		testenv.Check(t, err)
		if tasks := draft.Plan.Suites[0].Tasks; len(tasks) != 2 || tasks[0].Query != "Refuse an empty cart" {
			t.Errorf("the tasks are %v", tasks)
		}
		return draft.Plan.Suites[0].Arms[1]
	}
	wantText(t, u.Run(0, "init").Stdout, "Next: assay run sweep.yaml", "Left out the skill .claude/skills/bad", "Left out the server web",
		"Left out the server gone", "1. assay corpus verify loop-corpus.yaml", "4. assay run loop.yaml")
	if a := armOf(".").Agent; len(a.Skills) != 1 || len(a.McpServers) != 1 ||
		a.McpServers["names"].Run[1] != "{{arm}}/tools/names/dist/index.js" {
		t.Errorf("found %v", a)
	}

	wantText(t, u.Run(2, "init", "bench", "--server", "node absent.js").Stderr, "nothing was written")
	if _, err := os.Stat(filepath.Join(r.Dir, "bench")); err == nil {
		t.Error("a refused init left its folder")
	}
	u.Run(0, "init", "bench", "--server", `node tools/names/dist/index.js --say 'a: "b" #'`, "--instructions", "rules.md")
	if arm := armOf("bench"); len(arm.Agent.Skills) != 0 || arm.Agent.Instructions != "Be brief.\n" || len(arm.Setup) != 1 ||
		strings.Join(arm.Agent.McpServers["mine"].Run, "|") != `node|{{arm}}/dist/index.js|--say|a: "b" #` {
		t.Errorf("given %v", arm)
	}
	u.Run(2, "init", "bench", "--instructions", "rules.md")

	u.Write(map[string]string{"src/serve.js": ""})
	u.Run(0, "init", "beside", "--server", "node src/serve.js")
	wantText(t, readWithoutSecret(t, filepath.Join(r.Dir, "beside", "loop.yaml")), `files: ["../src/serve.js"]`) // and not the source
}

func TestMiningKeepsPullRequestsAndASuiteAsksWithTheIssue(t *testing.T) {
	u, r := repoOnGitHub(t)
	r.Commit("Count twice", map[string]string{"src/stock.py": "def count(): return 2"})
	merged := r.Commit("Merge pull request #7 from me/patch", map[string]string{"src/price.py": "def round_price(): return 1"})
	const issue = "Totals: \"off\"\n\n    round_price() # $(x)\n\t{{query}} --- ü"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimPrefix(r.URL.Path, "/repos/shop/till/") {
		case "commits/" + merged + "/pulls":
			fmt.Fprintf(w,
				`[{"number": 7, "title": "Mend the totals", "body": "Fixes #3", "merged_at": "2020-01-01T00:00:00Z", "merge_commit_sha": %q}]`, merged)
		case "issues/3":
			fmt.Fprintf(w, `{"title": %q}`, issue)
		default:
			fmt.Fprint(w, "[]")
		}
	}))
	u.Env = append(u.Env, "ASSAY_GITHUB_URL="+server.URL, "ASSAY_GITHUB_TOKEN=s3cret")
	u.Run(0, "corpus", "mine", "--extensions", "py", "--min-files", "1", "-o", "corpus.yaml")
	server.Close()
	t.Log(readWithoutSecret(t, filepath.Join(u.Dir, "corpus.yaml")))
	var listing corpus.Listing
	u.Run(0, "corpus", "list", "corpus.yaml", "--json").JSON(&listing)
	if c := listing.Repos[0].Changes; len(c) != 2 || c[0].Title != "Mend the totals" || c[0].Pull != (corpus.Pull{PR: 7, Issue: issue}) ||
		c[1].Title != "Count twice" {
		t.Errorf("listed %+v", c)
	}

	u.Write(map[string]string{"slip.yaml": "corpus: corpus.yaml\nsuites: [{suite: loop, arms: [gold], query: isue}]",
		"sweep.yaml": "corpus: corpus.yaml\nsuites: [{suite: localize, arms: [grep], query: issue}]"})
	if said := u.Run(2, "run", "slip.yaml").Stderr; !strings.Contains(said, `slip.yaml:2: unknown query "isue"`) {
		t.Error(said)
	}
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	if arm := card.Suites[0].Arms[0]; arm.Metrics["recall"].Value != 1 || arm.Jobs.Scored != 1 || arm.Jobs.Skipped != 1 {
		t.Errorf("got %+v", arm)
	}
}
