package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/worker/script"
)

// wedgeStory says how each attempt of a job ended.
func wedgeStory(job *results.Job) (story []string) {
	for _, a := range job.Attempts {
		story = append(story, strings.TrimSpace(a.Result+" "+a.Reason))
	}
	return story
}

// wedgeHistories returns how many finished turns each request had behind it.
func wedgeHistories(requests []script.Request) (turns []int) {
	for _, r := range requests {
		turns = append(turns, len(r.Calls()))
	}
	return turns
}

func TestARolloutOutlivesAStallAndItsWorker(t *testing.T) {
	b := newRolloutBench(t, func(ctx context.Context, _ string, n int, r script.Request) script.Reply {
		reply := rolloutStep(r, "Done.", rolloutBash(rolloutFix), rolloutBash("echo one >> src/notes.txt; rm README.md"),
			rolloutBash("echo two >> src/notes.txt"))
		reply.Stall = n == 2
		if n == 4 {
			<-ctx.Done() // until the worker is dead
		}
		return reply
	})
	engine := b.WithDocker()
	b.Write(map[string]string{
		"sweep.yaml": rolloutPrices + "attempts: 2\narms: {native: {stall: 10s}}\nsuites: [{suite: loop, arms: [native], rollouts: 1}]",
	})
	first := b.Command("run", "sweep.yaml")
	testenv.Check(t, first.Start())
	testenv.Eventually(t, "the stalled rollout has made another turn", func() bool { return len(b.requests("")) == 4 })
	testenv.Check(t, first.Process.Kill())
	_ = first.Wait()
	testenv.Eventually(t, "its container is gone", func() bool { return len(engine.Containers(b.Home)) == 0 })

	var card results.Scorecard
	b.Env = append(b.Env, "ASSAY_HOME="+testenv.TempDir(t))
	b.Run(0, "run", "sweep.yaml", "--json").JSON(&card)
	job, account := b.job(card.Run, "native")
	if got := wedgeHistories(b.requests("")); !slices.Equal(got, []int{0, 1, 1, 2, 2, 3}) {
		t.Errorf("the requests came after turns %v; only the two that got no answer should be repeated", got)
	}
	if story := wedgeStory(job); len(story) != 3 || story[0] != "handed-back wedge" || job.Attempts[2].Worker == job.Attempts[0].Worker {
		t.Errorf("attempts: %q", story)
	}
	if job.Verdict == nil || !job.Verdict.Passed || !strings.Contains(job.Patch, "@@ -0,0 +1,2 @@\n+one\n+two\n") ||
		!slices.Contains(job.Edited, "README.md") {
		t.Errorf("verdict %+v on:\n%s", job.Verdict, job.Patch)
	}
	said := job.Attempts[len(job.Attempts)-1].Artifacts[proto.ArtifactTranscript]
	if got := fmt.Sprintf("%d turns, %d resumes, $%.2f, %d calls", account.GetTurns(), account.GetResumes(), account.GetUsd(),
		strings.Count(said, `"type":"tool_use"`)); got != "4 turns, 2 resumes, $0.60, 3 calls" {
		t.Errorf("the rollout has %s", got)
	}
	b.wantSpent(card.Run, 4*0.15+0.101+0.1) // the stalled answer, and the input of the request that the kill cut off
}

func TestCheckpointsWithoutContainers(t *testing.T) {
	testenv.Tool(t, "claude")
	var spoiled atomic.Value
	b := newRolloutBench(t, func(ctx context.Context, who string, n int, r script.Request) script.Reply {
		reply := rolloutStep(r, "src/Pantry/Basket.cs", rolloutBash("true"), rolloutBash("true"), rolloutBash("true"))
		switch {
		case who == "stopped" && (n == 2 || n == 4):
			<-ctx.Done()
		case who == "spoiled" && n == 1:
			spoiled.Store(r.Session())
		case r.Session() == spoiled.Load():
			return script.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "this history is not valid"}
		}
		return reply
	})
	args := []string{"run", "sweep.yaml", "--sandbox", "process", "--json"}
	sweep := func(arm, settings string) {
		b.Write(map[string]string{"sweep.yaml": rolloutPrices + fmt.Sprintf(
			"attempts: 2\narms: {%s: {kind: claude, prompt: 'as %[1]s: {{query}}', tools: [Bash], %s}}\nsuites: [{suite: agent, arms: [%[1]s]}]",
			arm, settings)})
	}

	// Ctrl-C, twice: each time the rollout goes on in another folder, with the turns that remain.
	sweep("stopped", "max_turns: 3")
	for _, held := range []int{2, 4} {
		cmd := b.Command(args...)
		testenv.Check(t, cmd.Start())
		testenv.Eventually(t, "a turn is done", func() bool { return len(b.requests("stopped")) == held })
		testenv.Check(t, cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait()
	}
	var card results.Scorecard
	b.Run(0, args...).JSON(&card)
	job, account := b.job(card.Run, "stopped")
	if got := wedgeHistories(b.requests("stopped")); !slices.Equal(got, []int{0, 1, 1, 2, 2}) || account.GetLimit() != proto.LimitTurns ||
		account.GetTurns() != 3 {
		t.Errorf("requests after turns %v, in %v; attempts: %q", got, account, wedgeStory(job))
	}

	// A history that the API rejects starts over.
	sweep("spoiled", "")
	b.Run(0, args...).JSON(&card)
	job, account = b.job(card.Run, "spoiled")
	got := wedgeHistories(b.requests("spoiled"))
	if !slices.Equal(slices.Compact(slices.Clone(got)), []int{0, 1, 0, 1, 2, 3}) || account.GetRestarts() != 1 || account.GetTurns() != 4 {
		t.Errorf("requests after turns %v, in %v; attempts: %q", got, account, wedgeStory(job))
	}

	// Had its outcome been lost after the rollout's end, the model is not asked again.
	testenv.Exec(t, b.database, `UPDATE outcomes SET class = 'lost', reason = 'error', key = NULL, data = $2 WHERE job = $1`,
		job.Job, proto.Encode(&proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: "error"}))
	b.Run(0, "retry", card.Run, "--sandbox", "process")
	job, again := b.job(card.Run, "spoiled")
	if len(b.requests("spoiled")) != len(got) || len(job.Attempts) != 3 || again.GetUsd() != account.GetUsd() ||
		!slices.Equal(job.Answer, []string{"src/Pantry/Basket.cs"}) {
		t.Errorf("%d requests, answer %q in %v; attempts: %q", len(b.requests("spoiled")), job.Answer, again, wedgeStory(job))
	}
}
