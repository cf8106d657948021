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
