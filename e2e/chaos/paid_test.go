package chaos

import (
	"context"
	"flag"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/worker/script"
)

var paidTasks = flag.Int("tasks", 4, "how many tasks a round of the paid form has, each with three rollouts")

// The scripted model's prices in dollars for a token, and what the arm that never stops may spend.
const (
	inputPrice, outputPrice = 3e-6, 15e-6
	rolloutCap              = 0.6
	// dearInput makes that arm pass its cap with its third request.
	dearInput, usualInput, usualOutput = 80_000, 1_000, 50
)

// api is the scripted model with its own bill, and the storm that is blowing.
type api struct {
	slowly string
	storm  atomic.Pointer[script.Reply]

	mu     sync.Mutex
	billed float64
}

var asked = regexp.MustCompile(`as (\w+): Repair widget (\d+)`)

func (a *api) answer(_ context.Context, r script.Request) (reply script.Reply) {
	if storm := a.storm.Load(); storm != nil {
		reply = *storm
	} else {
		found := asked.FindAllSubmatch(r.Messages[0].Content, -1)
		task, _ := strconv.Atoi(string(found[len(found)-1][2]))
		reply = a.turn(string(found[len(found)-1][1]), task, len(r.Calls()))
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if reply.Status == 0 {
		a.billed += float64(reply.Input) * inputPrice
	}
	if reply.ErrorType == "" { // whether or not anybody stays to read it
		a.billed += usualOutput * outputPrice
	}
	return reply
}

// turn plays three agents: one solves every task, one only every other, and one solves it and never stops.
func (a *api) turn(who string, task, done int) script.Reply {
	reply := script.Reply{Input: usualInput, Output: usualOutput, Thinking: []int64{10, 10}, Pause: 100 * time.Millisecond}
	commands := []string{"ls", testenv.ShellFix(task), "echo tried >> notes"}
	switch {
	case who == "spender":
		reply.Input, commands, done = dearInput, commands[1:2], 0
	case who == "careless" && task%2 == 0:
		commands[1] = "true"
	}
	if done == len(commands) {
		reply.Text = "STATUS: DONE"
	} else {
		reply.Calls = []script.Call{{Tool: "Bash", Input: map[string]any{"command": commands[done] + "; " + a.slowly}}}
	}
	return reply
}

func TestPaidRolloutsComeThroughChaos(t *testing.T) {
	testenv.Tool(t, "claude")
	model, disks := new(api), map[*member]testenv.Disk{}
	server := httptest.NewServer(script.Model(model.answer))
	defer server.Close()
	f := newFleet(t, func(f *fleet) {
		model.slowly = fmt.Sprintf("if [ -e %s/slowly ]; then sleep 1; fi", f.Dir)
		f.slowArm, f.compared = "", regexp.MustCompile(`^(pass_at_1|false_done|failure_.*|.*_rate)$`)
		f.Env = append(f.Env, "ASSAY_ANTHROPIC_URL="+server.URL, "ASSAY_ANTHROPIC_KEY=scripted", "ASSAY_MIN_FREE=20MB")
		f.prepareHome = func(m *member) { disks[m] = testenv.NewDisk(t, m.home) }
		corpus := testenv.ShellTasks(t, *paidTasks, "[ -e notes ] && "+model.slowly) // gradings are slow, and verifications not
		f.Write(map[string]string{"corpus.yaml": corpus, "sweep.yaml": fmt.Sprintf(`name: chaos
corpus: corpus.yaml
budget: {usd: 1000, per_rollout_usd: %v}
arms:
  careful: {kind: claude, prompt: "as careful: {{query}}"}
  careless: {kind: claude, prompt: "as careless: {{query}}"}
  spender: {kind: claude, prompt: "as spender: {{query}}"}
suites: [{suite: loop, arms: [careful, careless, spender], rollouts: 1}]`, rolloutCap)})
	})
	calm := f.endure(func() { f.disturbPaid(model, disks) })
	for i, want := range []float64{1, 0.5, 1} {
		if arm := calm.Suites[0].Arms[i]; *paidTasks%2 == 0 && arm.Metrics["pass_at_1"].Value != want {
			t.Errorf("undisturbed, %s passes %v, want %v", arm.Arm, arm.Metrics["pass_at_1"].Value, want)
		}
	}
	money := query[struct {
		Rollouts       int
		Dearest, Spent float64
	}](f, `SELECT count(*) FILTER (WHERE run <> $1), max(usd), sum(usd) FROM job_costs`, calm.Run)[0]
	if oneRequest := dearInput*inputPrice + usualOutput*outputPrice; money.Dearest > rolloutCap+oneRequest {
		t.Errorf("a rollout cost $%.2f, with a cap of $%.2f and requests of $%.2f", money.Dearest, rolloutCap, oneRequest)
	}
	if math.Abs(money.Spent-model.billed) > 0.02*model.billed {
		t.Errorf("the ledger has $%.4f, and the API billed $%.4f", money.Spent, model.billed)
	}
	t.Logf("rollouts: %d; the dearest cost $%.4f; the ledger has $%.4f of a bill of $%.4f",
		money.Rollouts, money.Dearest, money.Spent, model.billed)
}

// disturbPaid strikes the run with ten faults, of the machines and of the API.
func (f *fleet) disturbPaid(model *api, disks map[*member]testenv.Disk) {
	var lasting sync.WaitGroup
	defer lasting.Wait()
	after := func(least time.Duration, end func()) {
		length := least + f.upTo(3*time.Second)
		lasting.Go(func() { time.Sleep(length); end() })
	}
	order := f.dice.Perm(len(f.workers))
	frozen, filled, killed := f.workers[order[0]], f.workers[order[1]], f.workers[order[2]]
	storm := func(kind string, reply script.Reply) func() string {
		return func() string {
			model.storm.Store(&reply)
			time.Sleep(2*time.Second + f.upTo(2*time.Second))
			model.storm.Store(nil)
			return kind
		}
	}
	f.strike([]func() string{
		func() string { f.awaitBusy(killed).signal(syscall.SIGKILL); return "worker killed" },
		func() string { f.awaitBusy(killed).signal(syscall.SIGKILL); return "worker killed" },
		func() string { f.awaitBusy(killed).signal(syscall.SIGTERM); return "worker drained" },
		func() string {
			f.awaitBusy(frozen).signal(syscall.SIGSTOP)
			after(17*time.Second, func() { frozen.signal(syscall.SIGCONT) })
			return "worker frozen past its lease"
		},
		func() string {
			f.awaitBusy(filled).signal(syscall.SIGSTOP)
			after(4*time.Second, func() { filled.signal(syscall.SIGCONT) })
			return "worker frozen briefly"
		},
		func() string {
			disks[f.awaitBusy(filled)].Fill(f.t)
			after(time.Second, disks[filled].Free)
			return "disk full"
		},
		storm("storm of 429", script.Reply{Status: http.StatusTooManyRequests, ErrorType: "rate_limit_error", RetryAfter: "1"}),
		storm("storm of overloads in streams", script.Reply{ErrorType: "overloaded_error", Input: usualInput}),
		f.restartPostgres,
		func() string { return f.killOrchestrator(f.orchestrators[f.dice.IntN(len(f.orchestrators))]) },
	})
}
