package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

// countedSweep is a sweep of four tasks whose arm notes each call. While the file "hold" exists,
// the third call and those after it wait.
type countedSweep struct {
	*testenv.User
	t    *testing.T
	repo *testenv.Repo
}

const countedSearch = `#!/bin/sh
echo "$$ $1 $2" >> "$NOTES/calls"
while [ -e "$NOTES/hold" ] && [ "$(wc -l < "$NOTES/calls")" -gt 2 ]; do sleep 0.05; done
echo A.cs
`

func newCountedSweep(t *testing.T) *countedSweep {
	t.Parallel()
	s := &countedSweep{testenv.NewUser(t), t, testenv.NewRepo(t)}
	s.repo.Commit("Start", map[string]string{"A.cs": "", "B.cs": ""})
	var changes []string
	for n := range 4 {
		text := fmt.Sprint("// ", n)
		changes = append(changes, s.repo.Commit(fmt.Sprint("Fix the parser of format ", n),
			map[string]string{"A.cs": text, "B.cs": text, fmt.Sprintf("New%d.cs", n): text}))
	}
	s.Write(map[string]string{"search": countedSearch, "calls": "", "corpus.yaml": fmt.Sprintf(
		"repos: [{name: lib, url: %q, commit: %q, changes: [%s]}]", s.repo.Dir, changes[3], strings.Join(changes, ", "))})
	s.define("arms: [one]", "")
	return s
}

// define writes the sweep, with these settings for its suite and for itself.
func (s *countedSweep) define(suite, sweep string) {
	s.Write(map[string]string{"sweep.yaml": fmt.Sprintf(`name: counted
corpus: corpus.yaml
arms:
  one: {kind: command, files: [search], run: ["{{arm}}/search", one, "{{query}}"], version: "1", env: {NOTES: %[1]q}}
  two: {kind: command, files: [search], run: ["{{arm}}/search", two, "{{query}}"], version: "1", env: {NOTES: %[1]q}}
  unversioned: {kind: command, files: [search], run: ["{{arm}}/search", unversioned, "{{query}}"], env: {NOTES: %[1]q}}
  later: {kind: command, run: [tool-installed-later], version: [tool-installed-later]}
suites: [{suite: localize, %s}]
%s`, s.Dir, suite, sweep)})
}

func countedArgs(command ...string) []string {
	return append(command, "--sandbox", "process", "--slots", "1", "--json")
}

// card runs a command that prints a scorecard.
func (s *countedSweep) card(status int, args ...string) (card results.Scorecard) {
	s.t.Helper()
	s.Run(status, args...).JSON(&card)
	return card
}

func (s *countedSweep) run(flags ...string) results.Scorecard {
	s.t.Helper()
	return s.card(0, append(countedArgs("run", "sweep.yaml"), flags...)...)
}

func (s *countedSweep) calls() []string {
	data, err := os.ReadFile(filepath.Join(s.Dir, "calls"))
	testenv.Check(s.t, err)
	return slices.Collect(strings.Lines(string(data)))
}

// startHeld starts the run, and returns once two jobs are recorded and the third waits.
func (s *countedSweep) startHeld() *exec.Cmd {
	s.Write(map[string]string{"hold": ""})
	cmd := s.Command(countedArgs("run", "sweep.yaml")...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testenv.Check(s.t, cmd.Start())
	testenv.Eventually(s.t, "the third job runs", func() bool { return len(s.calls()) == 3 })
	testenv.Eventually(s.t, "two jobs are recorded", func() bool { return strings.Contains(s.Run(0, "status").Stdout, "2/4 jobs") })
	return cmd
}

// awaitEnd waits for a held run and its tool to end, and then lets later calls through.
func (s *countedSweep) awaitEnd(cmd *exec.Cmd, status int) {
	s.t.Helper()
	_ = cmd.Wait()
	s.expect("exit status", cmd.ProcessState.ExitCode(), status)
	tool, err := strconv.Atoi(strings.Fields(s.calls()[2])[0])
	testenv.Check(s.t, err)
	testenv.Eventually(s.t, "the tool is gone", func() bool { return syscall.Kill(tool, 0) != nil })
	testenv.Check(s.t, os.Remove(filepath.Join(s.Dir, "hold")))
}

func (s *countedSweep) expect(what string, got, want any) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (s *countedSweep) expectJobs(card results.Scorecard, arm int, want results.Jobs) {
	s.t.Helper()
	want.Planned = 4
	s.expect("jobs of "+card.Suites[0].Arms[arm].Arm, card.Suites[0].Arms[arm].Jobs, want)
}

func TestTheSameCommandContinuesAStoppedRun(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 4} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newCountedSweep(t)
			s.Env = append(s.Env, "ASSAY_DATABASE_URL=")
			cmd := s.startHeld()
			during := s.card(0, "report", "--json")
			s.expectJobs(during, 0, results.Jobs{Scored: 2, Pending: 2})
			var job results.Job
			s.Run(0, "show", "1", "--json").JSON(&job)
			s.expect("a finished job's answer", fmt.Sprint(job.Answer), "[A.cs]")

			testenv.Check(t, syscall.Kill(-cmd.Process.Pid, signal)) // the whole group, as a terminal does
			s.awaitEnd(cmd, status)
			s.define("arms: [one]", "budget: {usd: 5}")
			after := s.run()
			s.expect("run", after.Run, during.Run)
			s.expectJobs(after, 0, results.Jobs{Scored: 4})
			s.expect("calls, with the interrupted one", len(s.calls()), 5)
			_, err := os.Stat(filepath.Join(s.Home, "postgres", "cluster", "data", "postmaster.pid"))
			s.expect("Postgres has stopped", os.IsNotExist(err), true)
		})
	}
}

func TestACancelledRunIsAccountedForAndResumes(t *testing.T) {
	s := newCountedSweep(t)
	cmd := s.startHeld()
	s.Run(0, "cancel", "counted")
	s.awaitEnd(cmd, 4)
	cancelled := s.card(0, "report", "--json")
	s.expect("state", cancelled.State, "cancelled")
	s.expectJobs(cancelled, 0, results.Jobs{Scored: 2, Skipped: 2})

	resumed := s.card(0, countedArgs("resume")...)
	s.expect("run", resumed.Run, cancelled.Run)
	s.expectJobs(resumed, 0, results.Jobs{Scored: 4})
	s.expect("calls, with the interrupted one", len(s.calls()), 5)
	s.Run(2, "cancel", "counted")
}

func TestASecondCommandWaitsForTheSameSweepAndReusesIt(t *testing.T) {
	s := newCountedSweep(t)
	first := s.startHeld()
	log, err := os.Create(filepath.Join(s.Dir, "second.log"))
	testenv.Check(t, err)
	defer log.Close()
	second := s.Command(countedArgs("run", "sweep.yaml")...)
	second.Stderr = log
	testenv.Check(t, second.Start())
	testenv.Eventually(t, "the second command waits", func() bool {
		said, _ := os.ReadFile(log.Name())
		return strings.Contains(string(said), "waiting for it to end")
	})
	testenv.Check(t, os.Remove(filepath.Join(s.Dir, "hold")))
	testenv.Check(t, first.Wait())
	testenv.Check(t, second.Wait())
	s.expect("calls", len(s.calls()), 4)
}

func TestResumeRunsTheJobsOfAToolInstalledSince(t *testing.T) {
	s := newCountedSweep(t)
	s.Env = append(s.Env, "PATH="+filepath.Join(s.Dir, "bin")+":"+os.Getenv("PATH"))
	s.define("arms: [one, later]", "")
	without := s.run()
	s.expectJobs(without, 1, results.Jobs{Skipped: 4})
	s.expect("reason", without.Suites[0].Arms[1].Reasons[0].Reason, "tool-absent")

	s.Write(map[string]string{"bin/tool-installed-later": "#!/bin/sh\necho B.cs\n"})
	s.expectJobs(s.card(0, countedArgs("resume", "counted")...), 1, results.Jobs{Scored: 4})
	s.expect("calls of the other arm", len(s.calls()), 4)
}
