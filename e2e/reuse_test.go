package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/corpus"
	"assay/internal/fleettest"
	"assay/internal/git"
	"assay/internal/queue"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/results"
	"assay/worker"
	"assay/worker/sandbox"
	"assay/worker/suite"
)

// plannedJobs is what `assay plan` says of a sweep's jobs.
type plannedJobs struct{ Running, Pending, Scored, Skipped int }

func (s *countedSweep) plan() plannedJobs {
	var preview struct{ Jobs plannedJobs }
	s.Run(0, countedArgs("plan", "sweep.yaml")...).JSON(&preview)
	return preview.Jobs
}

func TestALaterRunBuysOnlyWhatIsMissing(t *testing.T) {
	s := newCountedSweep(t)
	s.expect("plan", s.plan(), plannedJobs{Pending: 4})
	s.expect("runs after a plan", strings.TrimSpace(s.Run(0, "status", "--json").Stdout), "[]")
	s.expect("recall", s.run().Suites[0].Arms[0].Metrics["recall"].Value, 0.5)

	s.define("arms: [one, two, later]", "")
	s.expect("plan with added arms", s.plan(), plannedJobs{Pending: 4, Scored: 4, Skipped: 4})
	s.expectJobs(s.run(), 0, results.Jobs{Scored: 4, Reused: 4})
	s.expect("calls of the added arm", strings.Count(strings.Join(s.calls()[4:], ""), " two "), 4)

	s.define("arms: [one, two], keep_absent: true", "budget: {usd: 9}")
	s.expect("recall against another truth", int(100*s.run().Suites[0].Arms[0].Metrics["recall"].Value), 33)
	s.expect("calls after another truth and budget", len(s.calls()), 8)
}

func TestWhatIsMeasuredAnew(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [one, unversioned]", "")
	s.run()
	s.expectJobs(s.run(), 1, results.Jobs{Scored: 4})
	s.expect("calls after a second run", len(s.calls()), 12)
	s.define("arms: [one]", "")
	s.expectJobs(s.run("--fresh"), 0, results.Jobs{Scored: 4})
	s.Write(map[string]string{"search": countedSearch + "echo B.cs\n"})
	s.expect("recall after the arm's file changed", s.run().Suites[0].Arms[0].Metrics["recall"].Value, 1.0)
}

func TestPlanSaysWhatContinuingWouldDo(t *testing.T) {
	s := newCountedSweep(t)
	s.Env = append(s.Env, "PATH="+s.Dir+"/bin:"+os.Getenv("PATH"))
	s.define("arms: [one, later]", "")
	s.Write(map[string]string{"hold": ""})
	s.stopAtThirdCall()
	s.expect("plan", s.plan(), plannedJobs{Pending: 2, Scored: 2, Skipped: 4})
	s.Write(map[string]string{"bin/tool-installed-later": "#!/bin/sh\necho B.cs\n"})
	s.expect("plan once the tool is there", s.plan(), plannedJobs{Pending: 6, Scored: 2})
}

func TestARunOnAnExistingNATSIsReportedFromTheLedgerAlone(t *testing.T) {
	s := newCountedSweep(t)
	url := fleettest.ListenNATS(t)
	s.Env = append(s.Env, "ASSAY_NATS_URL="+url)
	printed := s.Run(0, countedArgs("run", "sweep.yaml")...).Stdout
	stream, err := fleettest.JetStream(t, url).Stream(t.Context(), queue.Stream)
	testenv.Check(t, err)
	s.expect("the tickets went through that server", stream.CachedInfo().State.LastSeq > 0, true)

	testenv.Check(t, os.RemoveAll(s.repo.Dir))
	s.Env = append(s.Env, "ASSAY_HOME="+t.TempDir())
	s.expect("report", s.Run(0, "report", "--json").Stdout, printed)
	s.expect("calls", len(s.calls()), 4)
}

func TestAWorkerWithAnEmptyHomeGetsAllFromTheLedger(t *testing.T) {
	s := newCountedSweep(t)
	f := fleettest.New(t)
	loaded, err := sweep.Load(s.Dir + "/sweep.yaml")
	testenv.Check(t, err)
	draft, err := plan.Compile(t.Context(), loaded, corpus.Locator{Mirrors: git.MirrorsIn(s.Home)})
	testenv.Check(t, err)
	testenv.Check(t, draft.Ship(t.Context(), f.Ledger))
	submitted, err := orchestrator.Submit(t.Context(), f.Ledger, fleettest.Pool, draft.Plan)
	testenv.Check(t, err)
	for _, original := range []string{s.repo.Dir, s.Home, s.Dir + "/search", s.Dir + "/corpus.yaml", s.Dir + "/sweep.yaml"} {
		testenv.Check(t, os.RemoveAll(original))
	}

	home := testenv.TempDir(t)
	runner, err := suite.New(suite.Config{Home: home, Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Blobs: f.Ledger, CacheBytes: 1 << 30})
	testenv.Check(t, err)
	t.Cleanup(runner.Close)
	f.Work(worker.Config{Runner: runner, Home: home})
	f.Dispatch(time.Second)
	f.Await(submitted.Run)

	s.Env = append(s.Env, "ASSAY_DATABASE_URL="+f.DatabaseURL)
	card := s.card(0, "report", "--json")
	s.expectJobs(card, 0, results.Jobs{Scored: 4})
	s.expect("recall", card.Suites[0].Arms[0].Metrics["recall"].Value, 0.5)
}

func TestAnUpgradedToolReplacesTheUnfinishedRun(t *testing.T) {
	s := newCountedSweep(t)
	s.Env = append(s.Env, "PATH="+s.Dir+"/bin:"+os.Getenv("PATH"))
	s.define("arms: [one, later]", "")
	s.Write(map[string]string{"hold": "", "bin/tool-installed-later": "#!/bin/sh\necho A.cs\n"})
	s.stopAtThirdCall()
	old := s.card(0, "report", "--json")
	s.Write(map[string]string{"bin/tool-installed-later": "#!/bin/sh\necho B.cs\n"}) // what it prints is its version too
	card := s.run()
	s.expectJobs(card, 0, results.Jobs{Scored: 4, Reused: 2})
	s.expectJobs(card, 1, results.Jobs{Scored: 4})
	s.expect("the old run", s.card(0, "report", old.Run, "--json").State, "cancelled")
}

func TestTheArmsOfATaskRunTogetherInSeededOrder(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [one, two], rollouts: 2", "")
	s.run()
	s.run("--fresh")
	var arms, queries []string
	for _, call := range s.calls() {
		parts := strings.SplitN(call, " ", 3)
		arms, queries = append(arms, parts[1]), append(queries, parts[2])
	}
	s.expect("changes of task", len(slices.Compact(slices.Clone(queries[:16]))), 4)
	first := map[string]bool{}
	for i := 0; i < 16; i += 2 {
		first[arms[i]] = true
		s.expect("a pair has both arms", arms[i] != arms[i+1], true)
		again := 16 + slices.Index(queries[16:], queries[i]) + i%4
		s.expect("the first arm of that pair in the second run", arms[again], arms[i])
	}
	s.expect("arms that come first", len(first), 2)
}

// stopAtThirdCall runs the sweep, which must be held, and ends it as a service manager would.
func (s *countedSweep) stopAtThirdCall() {
	cmd := s.Command(countedArgs("run", "sweep.yaml")...)
	testenv.Check(s.t, cmd.Start())
	testenv.Eventually(s.t, "the third job runs", func() bool { return len(s.calls()) == 3 })
	testenv.Check(s.t, cmd.Process.Signal(syscall.SIGTERM))
	s.awaitEnd(cmd, 4)
}
