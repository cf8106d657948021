package e2e

import (
	"context"
	"slices"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

func TestARehearsalInContainers(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	u.WithDocker()
	u.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""), "sweep.yaml": rolloutPrices + "suites: [{suite: loop, arms: [native], rollouts: 1}]",
	})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--rehearse", "--sandbox", "docker", "--json").JSON(&card)
	if got := metricOf(card, "pass_at_1"); got != 1 {
		t.Errorf("the real change passes %v", got)
	}
}

func TestARolloutOutlivesItsRelay(t *testing.T) {
	asking, cancelled := make(chan struct{}), make(chan struct{})
	b := newRolloutBench(t, func(ctx context.Context, _ string, n int, r script.Request) script.Reply {
		if n == 2 {
			close(asking)
			<-ctx.Done()
			close(cancelled)
		}
		return rolloutStep(r, "STATUS: DONE", rolloutBash(testenv.ShellFix(1)))
	})
	engine := b.WithDocker()
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""),
		// The proxy is on the container's own loopback interface, where nothing answers.
		"sweep.yaml": rolloutPrices + `attempts: 1
arms: {proxied: {kind: claude, model: claude-sonnet-4-6, env: {HTTP_PROXY: "http://127.0.0.1:9", HTTPS_PROXY: "http://127.0.0.1:9"}}}
suites: [{suite: loop, arms: [proxied], rollouts: 1}]`,
	})
	_, await := startRun(t, b.User, "--sandbox", "docker")
	<-asking
	engine.CLI("exec", engine.Containers(b.Home)[0], "sh", "-c",
		`for p in /proc/[0-9]*; do read -r name <$p/comm; case $name in relay-*) kill -9 ${p#/proc/} ;; esac; done`)
	<-cancelled
	card := await()
	job, account := b.job(card.Run, "proxied")
	want := []string{"handed-back sandbox-died", "scored"}
	if story := wedgeStory(job); !slices.Equal(story, want) || metricOf(card, "pass_at_1") != 1 || account.Resumes != 1 {
		t.Errorf("it passes %v with %v, after the attempts %q", metricOf(card, "pass_at_1"), account, story)
	}
}
