package bench

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
)

type scale struct {
	plan, run, report time.Duration
	// The peak resident memory of the orchestrator and of the report.
	serveMB, reportMB float64
}

func (s scale) total() float64 { return (s.plan + s.run + s.report).Seconds() }

func BenchmarkScale(b *testing.B) {
	small := alone(b, func(t testing.TB) scale { return atScale(t, 100_000) })
	large := alone(b, func(t testing.TB) scale { return atScale(t, 1_000_000) })
	figures := map[string]float64{"ratio": large.total() / small.total()}
	for name, s := range map[string]scale{"100k": small, "1m": large} {
		figures[name+"-plan-s"], figures[name+"-run-s"], figures[name+"-report-s"] = s.plan.Seconds(), s.run.Seconds(), s.report.Seconds()
		figures[name+"-serve-MB"], figures[name+"-report-MB"] = s.serveMB, s.reportMB
	}
	report(b, figures)
}

// atScale takes a sweep of four arms and five rollouts through the binary. Only its worker is in this process.
func atScale(t testing.TB, jobs int) (s scale) {
	f, u := newFleet(t), testenv.NewUser(t)
	u.Env = append(u.Env, "ASSAY_DATABASE_URL="+f.database, "ASSAY_NATS_URL="+f.nats)
	repo := testenv.NewRepo(t)
	repo.Commit("Start", map[string]string{"a.cs": "", "b.cs": ""})
	var queries strings.Builder
	for n := range jobs / 20 {
		fmt.Fprintf(&queries, "  - {query: q%d, relevant_files: [%c.cs]}\n", n, 'a'+n%2)
	}
	u.Write(map[string]string{
		"corpus.yaml":  fmt.Sprintf("repos: [{name: repo, url: %q}]", repo.Dir),
		"queries.yaml": "repo: repo\nqueries:\n" + queries.String(),
		"sweep.yaml": `
corpus: [corpus.yaml, queries.yaml]
arms:
  a: {kind: command, run: ["true", a]}
  b: {kind: command, run: ["true", b]}
  c: {kind: command, run: ["true", c]}
  d: {kind: command, run: ["true", d]}
suites: [{suite: search, arms: [a, b, c, d], rollouts: 5}]`,
	})
	serve := u.Command("serve", "--listen", "127.0.0.1:0")
	testenv.Check(t, serve.Start())
	f.addWorker(slots, func(*proto.Job) {})

	var card results.Scorecard
	s.plan = timed(func() { u.Run(0, "plan", "sweep.yaml") })
	s.run = timed(func() { u.Run(0, "run", "sweep.yaml", "--fleet", "--json").JSON(&card) })
	reporting := u.Command("report", card.Run, "--json")
	s.report = timed(func() { testenv.Check(t, reporting.Run()) })
	f.expectScored(card.Run, jobs)
	testenv.Check(t, serve.Process.Signal(syscall.SIGTERM))
	testenv.Check(t, serve.Wait())
	s.serveMB, s.reportMB = peakMB(serve), peakMB(reporting)
	return s
}

func peakMB(ended *exec.Cmd) float64 {
	peak := float64(ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS != "darwin" { // which alone counts bytes
		peak *= 1024
	}
	return peak / 1e6
}
