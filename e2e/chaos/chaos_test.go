// Package chaos runs a fleet of real processes through seeded faults. See docs/chaos.md.
package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/results"
)

var (
	seed   = flag.Uint64("seed", 1, "decides the faults' order, victims and lengths; 0 picks one")
	rounds = flag.Int("rounds", 1, "how many runs to disturb, each with every kind of fault")
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fleet is two orchestrators and three workers, on servers of their own.
type fleet struct {
	*testenv.User
	t                      *testing.T
	dice                   *rand.Rand
	postgres               *fleettest.Postgres
	nats                   *fleettest.NATS
	database               string
	ledger                 *ledger.Ledger
	orchestrators, workers []*member
	// slowArm is the arm whose jobs a fault waits for, or "" for any arm's.
	// compared matches the metrics that must be those of a calm run.
	slowArm  string
	compared *regexp.Regexp
	// prepareHome, if set, is called before a member first starts.
	prepareHome func(*member)
	// run is the one being disturbed.
	run string
	// faults counts those struck, by kind, and restarts are when Postgres came back, by its own clock.
	faults   map[string]int
	restarts []time.Time
}

func TestAFleetComesThroughChaos(t *testing.T) {
	f := newFleet(t, (*fleet).writeSweep)
	f.endure(f.disturb)
}

// endure has the fleet do a calm run, which it returns, and then holds each disturbed round to that.
func (f *fleet) endure(disturb func()) (calm results.Scorecard) {
	t := f.t
	calm = f.submit()()
	f.Write(map[string]string{"slowly": ""})
	began := time.Now()
	for round := range *rounds {
		await := f.submit()
		disturb()
		f.checkRun(calm, await())
		if t.Failed() {
			t.FailNow()
		}
		t.Logf("round %d is done after %s", round+1, time.Since(began).Round(time.Second))
	}
	f.checkNothingIsLeft()
	f.checkAttempts(calm.Run)
	return calm
}

// newFleet calls prepare, which writes the sweep, before it starts the members.
func newFleet(t *testing.T, prepare func(*fleet)) *fleet {
	for *seed == 0 {
		*seed = uint64(rand.Uint32())
	}
	t.Logf("seed %d; repeat with SEED=%[1]d ROUNDS=%d", *seed, *rounds)
	f := &fleet{User: testenv.NewUser(t), t: t, dice: rand.New(rand.NewPCG(*seed, 0)), faults: map[string]int{}}
	f.postgres, f.nats = fleettest.NewPostgres(t), fleettest.NewNATS(t)
	f.database = f.postgres.Link().URL
	f.ledger = testenv.OpenLedger(t, f.database)
	testenv.Exec(t, f.database, keepClaims)
	f.Env = append(f.Env, "ASSAY_DATABASE_URL="+f.database)
	prepare(f)
	for n := range 2 {
		f.orchestrators = append(f.orchestrators, f.newMember(fmt.Sprint("orchestrator ", n), "serve", "--listen", "127.0.0.1:0"))
	}
	for n := range 3 {
		f.workers = append(f.workers, f.newMember(fmt.Sprint("worker ", n), "worker", "--sandbox", "process", "--slots", "2"))
	}
	return f
}

// slowArm takes long enough for a fault to find it running. Its time limit is shorter than a freeze.
const slowArm = "slow"

const slowSearch = `#!/bin/sh
[ -e "$NOTES/slowly" ] && sleep 0.5
echo "src/Part$((${1##* } % 7)).cs"
`

// writeSweep writes a sweep of 1,005 jobs, whose answers differ by task and arm.
func (f *fleet) writeSweep() {
	f.slowArm, f.compared = slowArm, regexp.MustCompile(`recall|precision|f1|mrr|ndcg|files|tokens|_rate`)
	repo, files := testenv.NewRepo(f.t), map[string]string{}
	words := strings.Fields("parser lexer basket invoice router cache ledger")
	for n, word := range words {
		files[fmt.Sprintf("src/Part%d.cs", n)] = fmt.Sprintf("class %s { %s next; }\n", word, words[(n+1)%len(words)])
	}
	repo.Commit("Start", files)
	var changes []string
	for n := range 30 {
		changed := map[string]string{}
		for _, part := range []int{n % 7, (n + 1 + n%3) % 7} {
			name := fmt.Sprintf("src/Part%d.cs", part)
			files[name] += fmt.Sprintf("// %d\n", n)
			changed[name] = files[name]
		}
		changes = append(changes, repo.Commit(fmt.Sprintf("Fix the %s for format %d", words[(n+n%2)%7], n), changed))
	}
	f.Write(map[string]string{
		"search": slowSearch,
		"corpus.yaml": fmt.Sprintf("repos: [{name: lib, url: %q, commit: %q, changes: [%s]}]",
			repo.Dir, changes[len(changes)-1], strings.Join(changes, ", ")),
		"sweep.yaml": fmt.Sprintf(`name: chaos
corpus: corpus.yaml
arms:
  %s: {kind: command, files: [search], run: ["{{arm}}/search", "{{query}}"], version: "1", timeout: 15s, session: true, env: {NOTES: %q}}
suites: [{suite: localize, tree: head, rollouts: 15, arms: [grep, bm25, {arm: %[1]s, sample: 7}]}]`, slowArm, f.Dir),
	})
}

// submit starts a run, and returns what waits for its scorecard. The command that follows it must outlast the faults too.
func (f *fleet) submit() (await func() results.Scorecard) {
	var stdout, stderr strings.Builder
	cmd := f.Command("run", "sweep.yaml", "--fleet", "--sandbox", "process", "--fresh", "--json")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	testenv.Check(f.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	before := f.run
	testenv.Eventually(f.t, "the run is submitted", func() bool {
		if run, err := f.ledger.FindRun(f.t.Context(), ""); err == nil {
			f.run = run.ID
		}
		return f.run != before || len(ended) > 0
	})
	return func() (card results.Scorecard) {
		testenv.Eventually(f.t, "the run has ended", func() bool { return len(ended) > 0 })
		if err := <-ended; err != nil {
			f.t.Fatalf("assay run: %v\n%s\n%s", err, &stderr, f.Run(0, "status").Stdout)
		}
		f.Run(0, "report", f.run, "--json").JSON(&card)
		return card
	}
}
