package all_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"assay/corpus"
	"assay/internal/fleettest"
	"assay/internal/git"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/results"
	"assay/results/page"
	"assay/results/report"
	"assay/suites"
	"assay/suites/all/testdata/largest"
	"assay/worker"
	"assay/worker/sandbox"
	"assay/worker/suite"
)

// shipped are the suites without the toy one.
var shipped = suites.All()

func init() { suites.Register(largest.Suite) }

func TestMain(m *testing.M) { testenv.Main(m) }

func load(t *testing.T, dir, text string) (*sweep.Sweep, error) {
	testenv.Write(t, dir, map[string]string{"sweep.yaml": "corpus: corpus.yaml\n" + text})
	return sweep.Load(filepath.Join(dir, "sweep.yaml"))
}

func TestAToySuiteRunsEndToEnd(t *testing.T) {
	testenv.Slow(t)
	ctx, dir, repo, f := t.Context(), testenv.TempDir(t), testenv.NewRepo(t), fleettest.New(t)
	repo.Commit("Start", map[string]string{"a.txt": "1", "b.txt": "123", "Larger.cs": "12345"})
	testenv.Write(t, dir, map[string]string{"corpus.yaml": fmt.Sprintf("repos: [{name: r, url: %q}]", repo.Dir)})
	s, err := load(t, dir, "arms: {guess: {kind: command, run: [echo, a.txt]}}\n"+
		"suites: [{suite: largest, arms: [guess, by-size], ending: .txt}]\n"+
		"gates: [{arm: by-size, metric: right_rate, at_least: 1, decide: value}]")
	testenv.Check(t, err)
	draft, err := plan.Compile(ctx, s, corpus.Locator{Mirrors: git.MirrorsIn(dir)})
	testenv.Check(t, err)
	testenv.Check(t, draft.Ship(ctx, f.Ledger))
	submitted, err := orchestrator.Submit(ctx, f.Ledger, fleettest.Pool, draft.Plan)
	testenv.Check(t, err)
	runner, err := suite.New(suite.Config{Home: dir, Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Blobs: f.Ledger, CacheBytes: 1 << 30})
	testenv.Check(t, err)
	t.Cleanup(runner.Close)
	f.Work(worker.Config{Runner: runner, Home: dir})
	f.Dispatch(time.Hour)
	card, err := results.Load(ctx, f.Ledger, f.AwaitState(submitted.Run, ledger.RunDone))
	testenv.Check(t, err)

	for i, a := range card.Suites[0].Arms {
		if got := a.Metrics["right_rate"]; got.N != 1 || got.Value != float64(i) {
			t.Errorf("%s scores %+v, want %d; %+v", a.Arm, got, i, a.Reasons)
		}
	}
	if verdict := card.Gates[0].Verdict; verdict != "pass" {
		t.Errorf("the gate says %s", verdict)
	}
	var text, html strings.Builder
	report.Text(&text, card, false)
	testenv.Check(t, page.Write(&html, card))
	if !regexp.MustCompile(`by-size +b\.txt`).MatchString(text.String()) {
		t.Errorf("the text report lacks the suite's section:\n%s", &text)
	}
	for _, want := range []string{"<summary>Answers</summary>", "The share of answers that name the largest file."} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the HTML report lacks %q", want)
		}
	}
}

func TestASuitesOptionsAreItsOwn(t *testing.T) {
	for entry, says := range map[string]string{
		"{suite: largest, arms: [by-size], endng: .txt}": `sweep.yaml:2: unknown key "endng"; did you mean "ending"?`,
		"{suite: localize, arms: [grep], ending: .txt}":  `sweep.yaml:2: unknown key "ending"`,
		"{suite: largest, arms: [by-size], ending: [a]}": "sweep.yaml:2: ending",
	} {
		_, err := load(t, t.TempDir(), "suites: ["+entry+"]")
		testenv.Refused(t, err, says)
	}
}
