package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

const (
	payerKey = "sk-test-payer"
	// payerTurnUSD is what each of the scripted model's answers costs. A rollout has two.
	payerTurnUSD = 1.0
)

// payer is a user whose sweep has an agent read a file and name it, at a price, against a scripted model.
type payer struct {
	*armBench
	// answered counts the turns that were paid for.
	answered atomic.Int32
	// interfere, if set, may answer a request in place of the model.
	interfere func(context.Context, script.Request) *script.Reply
}

func newPayer(t *testing.T) *payer {
	p := &payer{armBench: newArmBench(t)}
	p.shop("Fix the cart")
	p.sweep("", "arms: [grep]") // for its corpus
	api := httptest.NewServer(script.Model(p.answer))
	t.Cleanup(api.Close)
	p.Env = append(p.Env, "ASSAY_ANTHROPIC_URL="+api.URL, "ASSAY_ANTHROPIC_KEY="+payerKey)
	return p
}

func (p *payer) answer(ctx context.Context, r script.Request) script.Reply {
	if r.Header.Get("X-Api-Key") != payerKey {
		return script.Reply{Status: http.StatusUnauthorized, ErrorType: "authentication_error", Text: "invalid x-api-key"}
	}
	if p.interfere != nil {
		if reply := p.interfere(ctx, r); reply != nil {
			return *reply
		}
	}
	p.answered.Add(1)
	if len(r.Calls()) == 0 {
		return script.Reply{Text: "Looking.", Calls: []script.Call{{Tool: "Grep", Input: map[string]any{"pattern": "class Cart"}}}}
	}
	return script.Reply{Text: "The file is:\nCart.cs"}
}

// ask writes the sweep. One attempt a job makes any attempt that is used up a lost job.
func (p *payer) ask(rollouts int, budget float64) {
	p.Write(map[string]string{"sweep.yaml": fmt.Sprintf(`corpus: corpus.yaml
attempts: 1
budget: {usd: %v}
prices: {claude-haiku-4-5: {input: %v, output: 0}}
arms: {finder: {kind: claude}}
suites: [{suite: localize, arms: [finder], rollouts: %d}]
`, budget, payerTurnUSD*1000, rollouts)})
}

// payerStatus is what `assay status RUN --json` says.
type payerStatus struct {
	Run, State, Reason string
	Rehearsal          bool
	Jobs               struct{ Scored, Lost, Skipped, Reused int }
	Spend              ledger.Account
}

func (p *payer) status() (s payerStatus) {
	p.t.Helper()
	p.Run(0, "status", "sweep", "--json").JSON(&s)
	return s
}

// wantPaid checks how the newest run stands, and that the model has answered so many turns in all.
func (p *payer) wantPaid(state string, scored, turns int) payerStatus {
	p.t.Helper()
	s := p.status()
	if got := strings.TrimSuffix(s.State+"/"+s.Reason, "/"); got != state || s.Jobs.Scored != scored || s.Jobs.Lost+s.Jobs.Skipped > 0 ||
		int(p.answered.Load()) != turns || math.Abs(s.Spend.Spent-float64(turns)*payerTurnUSD) > 1e-6 {
		p.t.Fatalf("got %+v after %d turns, want %s with %d scored after %d", s, p.answered.Load(), state, scored, turns)
	}
	return s
}

func TestABudgetStopsARunAndAHigherOneBuysOnlyTheRest(t *testing.T) {
	p := newPayer(t)
	p.WithDocker()
	p.ask(5, 1)
	out := p.Run(4, "run", "sweep.yaml", "--slots", "1")
	first := p.wantPaid("paused/"+proto.ReasonBudgetSpent, 0, 1)
	if !strings.Contains(out.Stderr, "$1.00 of $1.00") || !strings.Contains(out.Stderr, "--budget") {
		t.Errorf("the pause does not give its cause and mend:\n%s", out.Stderr)
	}

	p.Run(4, "resume", "--budget", "2", "--slots", "1")
	p.wantPaid("paused/"+proto.ReasonBudgetSpent, 1, 2)

	p.ask(5, 20)
	var card results.Scorecard
	p.Run(0, "run", "sweep.yaml", "--json").JSON(&card)
	if p.wantPaid("done", 5, 10).Run != first.Run || card.Suites[0].Arms[0].Metrics["recall"].Value != 0.5 {
		t.Errorf("run %s was not continued to the right scores: %+v", first.Run, card)
	}

	p.ask(5, 1)
	p.Run(0, "run", "sweep.yaml")
	if again := p.wantPaid("done", 5, 10); again.Jobs.Reused != 5 {
		t.Errorf("once more: %+v", again)
	}
}

func TestABadKeyPausesAndAStormOfRateLimitsLosesNothing(t *testing.T) {
	p := newPayer(t)
	p.WithDocker()
	var requests atomic.Int32
	p.interfere = func(context.Context, script.Request) *script.Reply {
		if requests.Add(1)%3 == 0 {
			return nil
		}
		return &script.Reply{Status: http.StatusTooManyRequests, ErrorType: "rate_limit_error", Text: "slow down", RetryAfter: "1"}
	}
	p.ask(2, 10)
	good := p.Env
	p.Env = append(slices.Clone(good), "ASSAY_ANTHROPIC_KEY=sk-test-wrong")
	if out := p.Run(4, "run", "sweep.yaml"); !strings.Contains(out.Stderr, "invalid x-api-key") ||
		strings.Contains(out.Stdout+out.Stderr, "sk-test") {
		t.Errorf("want the cause and no key in:\n%s%s", out.Stdout, out.Stderr)
	}
	p.wantPaid("paused/"+proto.ReasonBadKey, 0, 0)

	p.Env = good
	p.Run(0, "run", "sweep.yaml")
	p.wantPaid("done", 2, 4)
	if requests.Load() != 12 {
		t.Errorf("%d requests, want 8 refused and 4 answered", requests.Load())
	}
}

func TestLogsFollowALiveRollout(t *testing.T) {
	p := newPayer(t)
	p.WithDocker()
	held, release := make(chan struct{}, 1), make(chan struct{})
	p.interfere = func(ctx context.Context, r script.Request) *script.Reply {
		if len(r.Calls()) > 0 {
			held <- struct{}{}
			select {
			case <-release:
			case <-ctx.Done():
			}
		}
		return nil
	}
	p.ask(1, 10)
	run := p.Command("run", "sweep.yaml")
	testenv.Check(t, run.Start())
	testenv.Eventually(t, "the second turn is asked for", func() bool { return len(held) > 0 })
	p.Run(0, "status", "sweep", "--jobs", "--json").JSON(&p.jobs)
	job := strconv.FormatInt(p.jobs[0].Job, 10)

	logs := p.Command("logs", "-f", job)
	pipe, err := logs.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, logs.Start())
	live, followed := bufio.NewReader(pipe), ""
	for !strings.Contains(followed, "class Cart") {
		line, err := live.ReadString('\n')
		testenv.Check(t, err)
		followed += line
	}
	close(release)
	rest, err := io.ReadAll(live)
	testenv.Check(t, err)
	testenv.Check(t, logs.Wait())
	testenv.Check(t, run.Wait())
	if whole := p.Run(0, "logs", job).Stdout; followed+string(rest) != whole || !strings.Contains(string(rest), "The file is") {
		t.Errorf("followed:\n%s%s\nafterwards:\n%s", followed, rest, whole)
	}
}

func TestWhatAPaidRunNeedsAndARehearsalDoesNot(t *testing.T) {
	p := newPayer(t)
	p.ask(1, 10)
	refused := func(says string, args ...string) {
		t.Helper()
		if out := p.Run(2, args...); !strings.Contains(out.Stderr, says) {
			t.Errorf("%s: want %q in:\n%s", args, says, out.Stderr)
		}
	}
	refused("--sandbox process", "run", "sweep.yaml")
	keyed := p.Env
	p.Env = append(slices.Clone(keyed), "ASSAY_ANTHROPIC_KEY=")
	refused("there is no key", "run", "sweep.yaml")
	refused("there is no key", "try", "sweep.yaml", "--arm", "finder")
	refused("no runs yet", "resume")

	engine := p.WithDocker()
	p.Run(0, "run", "sweep.yaml", "--rehearse")
	if s := p.wantPaid("done", 1, 0); !s.Rehearsal || !strings.Contains(p.Run(0, "status").Stdout, "rehearsal") {
		t.Errorf("the rehearsal is not labelled: %+v", s)
	}
	refused("takes no --budget", "resume", "--budget", "5")
	for _, flags := range [][]string{{"--rehearse"}, {"--sandbox", "docker"}} {
		var preview struct{ Jobs plannedJobs }
		p.Run(0, append([]string{"plan", "sweep.yaml", "--json"}, flags...)...).JSON(&preview)
		if preview.Jobs != (plannedJobs{Pending: 1}) {
			t.Errorf("plan %s after a rehearsal: %+v", flags, preview.Jobs)
		}
	}
	if left := engine.Containers(p.Home); len(left) > 0 {
		t.Errorf("containers are left: %s", left)
	}
}

func TestRetryPicksLostJobs(t *testing.T) {
	b := newArmBench(t)
	b.shop("Fix the cart")
	broken := fmt.Sprintf(`{kind: command, run: [sh, -c, "cat %s/answer"]}`, b.Dir)
	b.sweep("one: "+broken+", two: "+broken, "arms: [one, two]")
	b.run(4)
	b.Write(map[string]string{"answer": "Cart.cs\n"})
	if out := b.Run(2, "retry", "sweep", "--arm", "onee"); !strings.Contains(out.Stderr, `did you mean "one"?`) {
		t.Errorf("got %s", out.Stderr)
	}
	b.Run(4, "retry", "sweep", "--arm", "one", "--repo", "shop", "--reason", proto.ReasonCrash)
	b.want("one", 0, "scored", "Cart.cs")
	b.want("two", 0, "lost/crash")
	b.Run(0, "retry", "sweep")
	b.want("two", 0, "scored", "Cart.cs")
	b.Run(0, "retry", "sweep")
	b.Run(2, "logs", b.jobID("one", 0))
}
