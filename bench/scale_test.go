package bench

import (
	"fmt"
	"os"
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
	// The peak resident memory of the orchestrator, of the report, and of the orchestrator once it has made the scorecard itself.
	serveMB, reportMB, scoringMB float64
}

func (s scale) total() float64 { return (s.plan + s.run + s.report).Seconds() }

func BenchmarkScale(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads memory from /proc")
	}
	small := alone(b, func(t testing.TB) scale { return atScale(t, 100_000) })
	large := alone(b, func(t testing.TB) scale { return atScale(t, 1_000_000) })
	figures := map[string]float64{"ratio": large.total() / small.total(), "scorecard-target-MB": 300}
	for name, s := range map[string]scale{"100k": small, "1m": large} {
		figures[name+"-plan-s"], figures[name+"-run-s"], figures[name+"-report-s"] = s.plan.Seconds(), s.run.Seconds(), s.report.Seconds()
		figures[name+"-serve-MB"], figures[name+"-report-MB"], figures[name+"-serve-scorecard-MB"] = s.serveMB, s.reportMB, s.scoringMB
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
	printed, err := serve.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, serve.Start())
	var server string
	_, err = fmt.Fscanln(printed, &server)
	testenv.Check(t, err)
	f.addWorker(slots, func(*proto.Job) {})

	var card results.Scorecard
	s.plan = timed(func() { u.Run(0, "plan", "sweep.yaml") })
	s.run = timed(func() { u.Run(0, "run", "sweep.yaml", "--fleet", "--json").JSON(&card) })
	reporting := u.Command("report", card.Run, "--json")
	s.report = timed(func() { testenv.Check(t, reporting.Run()) })
	s.reportMB = float64(reporting.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	f.expectScored(card.Run, jobs)
	s.serveMB = peakMB(t, serve.Process.Pid)
	u.Env = append(u.Env, "ASSAY_SERVER="+server)
	u.Run(0, "report", card.Run, "--json")
	s.scoringMB = peakMB(t, serve.Process.Pid)
	testenv.Check(t, serve.Process.Signal(syscall.SIGTERM))
	testenv.Check(t, serve.Wait())
	return s
}

// peakMB asks Linux about a live process. What an ended one reports is never below the peak of the one that started it.
func peakMB(t testing.TB, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	testenv.Check(t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kB float64
	_, err = fmt.Sscan(peak, &kB)
	testenv.Check(t, err)
	return kB * 1024 / 1e6
}
