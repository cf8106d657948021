package e2e

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

// Two rollouts get an answer while Postgres is down. For "ending" it is the last; "going" wants two more turns.
func TestRolloutsOutlastAnOutageOfPostgresAndADrain(t *testing.T) {
	testenv.Tool(t, "claude")
	down, marks := make(chan struct{}), t.TempDir()
	b := newRolloutBench(t, func(ctx context.Context, who string, n int, r script.Request) script.Reply {
		if n == 2 {
			select {
			case <-down:
			case <-ctx.Done():
			}
		}
		if who == "ending" {
			return rolloutStep(r, "src/Pantry/Basket.cs", rolloutBash("true"))
		}
		if n == 3 {
			<-ctx.Done() // until its worker is drained
		}
		return rolloutStep(r, "src/Pantry/Basket.cs", rolloutBash("true"), rolloutBash("touch "+filepath.Join(marks, "ran")))
	})
	postgres := fleettest.NewPostgres(t)
	b.database = postgres.Link().URL
	b.ledger = testenv.OpenLedger(t, b.database)
	b.Env = append(b.Env, "ASSAY_DATABASE_URL="+b.database, "ASSAY_NATS_URL="+fleettest.ListenNATS(t), "ASSAY_JOB_MEMORY=64MB")
	b.Write(map[string]string{"sweep.yaml": rolloutPrices + `arms:
  ending: {kind: claude, prompt: 'as ending: {{query}}', tools: [Bash]}
  going: {kind: claude, prompt: 'as going: {{query}}', tools: [Bash]}
suites: [{suite: agent, arms: [ending, going]}]`})
	start := func(home string, args ...string) *exec.Cmd {
		cmd := b.Command(args...)
		cmd.Env = append(slices.Clone(cmd.Env), "ASSAY_HOME="+home)
		testenv.Check(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		return cmd
	}
	exists := func(pattern ...string) bool {
		found, _ := filepath.Glob(filepath.Join(pattern...))
		return len(found) > 0
	}
	work := []string{"worker", "--sandbox", "process", "--slots", "2"}
	start(testenv.TempDir(t), "serve", "--listen", "127.0.0.1:0")
	worker, submitter := start(b.Home, work...), start(testenv.TempDir(t), "run", "sweep.yaml", "--fleet", "--sandbox", "process")
	testenv.Eventually(t, "both wait for their second answer", func() bool {
		return len(b.requests("ending")) == 2 && len(b.requests("going")) == 2
	})

	postgres.Stop()
	close(down)
	testenv.Eventually(t, "one has ended, and the other has run its tool", func() bool {
		return exists(b.Home, "spool", "*.pb") && exists(marks, "ran")
	})
	if asked := len(b.requests("going")); asked != 2 {
		t.Errorf("%d requests, of which the last was sent without the ledger", asked)
	}
	postgres.Start()
	testenv.Eventually(t, "the outcome is recorded, and the held request sent", func() bool {
		return !exists(b.Home, "spool", "*.pb") && len(b.requests("going")) == 3
	})

	testenv.Check(t, worker.Process.Signal(syscall.SIGTERM))
	testenv.Check(t, worker.Wait())
	start(testenv.TempDir(t), work...)
	testenv.Check(t, submitter.Wait())
	var card results.Scorecard
	b.Run(0, "report", "--json").JSON(&card)
	for arm, want := range map[string]struct {
		story     string
		histories []int
	}{"ending": {"scored", []int{0, 1}}, "going": {"handed-back interrupted, scored", []int{0, 1, 2, 2}}} {
		job, _ := b.job(card.Run, arm)
		story, histories := strings.Join(wedgeStory(job), ", "), wedgeHistories(b.requests(arm))
		if story != want.story || !slices.Equal(histories, want.histories) || !slices.Equal(job.Answer, []string{"src/Pantry/Basket.cs"}) {
			t.Errorf("%s: attempts %q, requests after turns %v, answer %q", arm, story, histories, job.Answer)
		}
	}
	b.wantSpent(card.Run, 5*0.15+0.10) // five answers, and the input of the request that the drain cut off
}
