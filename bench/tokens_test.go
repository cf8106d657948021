package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer/codec"

	"assay/internal/testenv"
	"assay/internal/tokens"
	"assay/results"
)

// BenchmarkTokens counts a megabyte of source beside the encoder alone, and times how long a job that prints it waits for the count.
// The job's tool is cat, on a tree of one file. Each job prints another megabyte.
func BenchmarkTokens(b *testing.B) {
	u, repo := testenv.NewUser(b), testenv.NewRepo(b)
	repo.Commit("Start", map[string]string{"a.cs": ""})
	texts, encoder := megabytes(b, 9), codec.NewO200kBase()
	queries := "repo: repo\nqueries:\n"
	var ours, alone []time.Duration
	for n, text := range texts {
		var got int64
		var want int
		ours = append(ours, timed(func() { got = tokens.Count(text) }))
		alone = append(alone, timed(func() { want, _ = encoder.Count(text) }))
		if got != int64(want) {
			b.Fatalf("%d tokens, want %d", got, want)
		}
		u.Write(map[string]string{fmt.Sprint("texts/", n): text})
		queries += fmt.Sprintf("  - {query: \"%d\", relevant_files: [a.cs]}\n", n)
	}
	u.Write(map[string]string{"corpus.yaml": fmt.Sprintf("repos: [{name: repo, url: %q}]", repo.Dir), "queries.yaml": queries})
	figures := map[string]float64{
		"assay-ms": 1000 * median(ours), "first-ms": 1000 * ours[0].Seconds(), "encoder-ms": 1000 * median(alone), "wait-target-%": 5,
	}
	// The job counts while it looks for paths, which takes longest where they may begin anywhere.
	for name, pattern := range map[string]string{"anywhere": `\S+\.cs\b`, "prefixed": `File: (\S+)`} {
		whole, waits := printingJobs(b, u, pattern)
		figures[name+"-job-ms"], figures[name+"-wait-%"] = 1000*median(whole), 100*median(waits)/median(whole)
	}
	report(b, figures)
}

var waited = regexp.MustCompile(`waited (\S+) for the count of \d+ tokens`)

// printingJobs runs a job for each text, and returns how long each took, and how long it waited for the count.
func printingJobs(t testing.TB, u *testenv.User, pattern string) (whole, waits []time.Duration) {
	u.Write(map[string]string{"sweep.yaml": `
corpus: [corpus.yaml, queries.yaml]
arms: {cat: {kind: command, files: [texts], run: [cat, "{{arm}}/texts/{{query}}"], extract: '` + pattern + `'}}
suites: [{suite: search, arms: [cat]}]`})
	u.Run(0, "run", "sweep.yaml", "--slots", "1")
	var jobs []results.Job
	u.Run(0, "status", "--jobs", "--json").JSON(&jobs)
	for _, job := range jobs {
		u.Run(0, "show", fmt.Sprint(job.Job), "--json").JSON(&job)
		logged := waited.FindStringSubmatch(u.Run(0, "show", fmt.Sprint(job.Job), "--full").Stdout)
		if logged == nil {
			t.Fatalf("the log of job %d has no wait", job.Job)
		}
		wait, err := time.ParseDuration(logged[1])
		testenv.Check(t, err)
		whole, waits = append(whole, time.Duration(job.Attempts[0].ElapsedMS)*time.Millisecond), append(waits, wait)
	}
	return whole, waits
}

// megabytes cuts texts from the source of Go's standard library, so that no file is in two.
func megabytes(t testing.TB, n int) (texts []string) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	testenv.Check(t, err)
	library := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	files, err := fs.Glob(library, "*/*.go")
	testenv.Check(t, err)
	var text []byte
	for _, file := range files {
		data, err := fs.ReadFile(library, file)
		testenv.Check(t, err)
		if text = append(text, data...); len(text) >= 1<<20 && len(texts) < n {
			texts, text = append(texts, string(text[:1<<20])), nil
		}
	}
	return texts
}
