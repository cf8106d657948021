package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/testenv"
)

// startMember starts a command of the fleet with a home of its own.
func (s *countedSweep) startMember(args ...string) *exec.Cmd {
	cmd := s.Command(args...)
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "ASSAY_HOME="+testenv.TempDir(s.t))
	testenv.Check(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func (s *countedSweep) stopMember(cmd *exec.Cmd, signal syscall.Signal, status int) {
	s.t.Helper()
	testenv.Check(s.t, cmd.Process.Signal(signal))
	_ = cmd.Wait()
	s.expect("exit status of "+cmd.Args[1], cmd.ProcessState.ExitCode(), status)
}

func TestAFleetOutlivesItsMembers(t *testing.T) {
	s := newCountedSweep(t)
	s.Run(2, "worker")
	s.Env = append(s.Env, "ASSAY_NATS_URL="+fleettest.ListenNATS(t))
	s.Write(map[string]string{"hold": ""})
	serve, work := []string{"serve", "--listen", "127.0.0.1:0"}, []string{"worker", "--sandbox", "process", "--slots", "1"}
	called := func(n int) {
		testenv.Eventually(t, "the tool is called again", func() bool { return len(s.calls()) == n })
	}

	leader, drained, submitter := s.startMember(serve...), s.startMember(work...), s.startMember("run", "sweep.yaml", "--fleet")
	called(3)
	s.stopMember(submitter, syscall.SIGINT, 4)
	if listed := s.Run(0, "workers").Stdout; strings.Count(listed, "\nw-") != 1 {
		t.Errorf("want one worker:\n%s", listed)
	}

	// A worker that is told to stop hands its job back, and the next orchestrator gives it to the next worker.
	s.startMember(serve...)
	s.stopMember(leader, syscall.SIGKILL, -1)
	s.stopMember(drained, syscall.SIGTERM, 0)
	killed := s.startMember(work...)
	called(4)
	s.stopMember(killed, syscall.SIGKILL, -1)

	s.Run(0, "pause", "counted")
	paused := s.card(0, "report", "--json")
	if jobs := paused.Suites[0].Arms[0].Jobs; paused.State != "paused" || jobs.Scored != 2 || jobs.Skipped != 2 {
		t.Errorf("the run is %s with %+v", paused.State, jobs)
	}
	testenv.Check(t, os.Remove(filepath.Join(s.Dir, "hold")))
	s.startMember(work...)
	card := s.card(0, "resume", "--json")
	if jobs := card.Suites[0].Arms[0].Jobs; card.Run != paused.Run || jobs.Scored != 4 {
		t.Errorf("run %s ended with %+v", card.Run, jobs)
	}
	s.expect("calls", len(s.calls()), 6)
}

func TestJobsThatNoWorkerCanTakeAreShownEverywhere(t *testing.T) {
	s := newCountedSweep(t)
	s.define("arms: [later]", "")
	s.Env = append(s.Env, "ASSAY_NATS_URL="+fleettest.ListenNATS(t))
	serve := s.Command("serve", "--listen", "127.0.0.1:0")
	said, err := serve.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	var dashboard string
	_, err = fmt.Fscan(said, &dashboard)
	testenv.Check(t, err)
	s.startMember("worker", "--sandbox", "process")
	s.startMember("run", "sweep.yaml", "--fleet")
	var runs []ledger.Status
	testenv.Eventually(t, "the worker has said what it lacks", func() bool {
		s.Run(0, "status", "--json").JSON(&runs)
		return len(runs) == 1 && runs[0].Jobs.Unserved == 4 && strings.Contains(runs[0].Counts[0].Detail, "tool-installed-later")
	})
	response, err := http.Get(strings.TrimSuffix(dashboard, "/") + "/runs/" + runs[0].ID + "/progress")
	testenv.Check(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	testenv.Check(t, err)
	for shown, want := range map[string]string{
		s.Run(0, "status",
			"counted").Stdout: `(?s)0/4 jobs, 4 that no worker can take.*4 pending \(no-worker\): .*tool-installed-later`,
		s.Run(0, "status", "counted", "--jobs").Stdout: `pending +no-worker`,
		string(page): `(?s)No worker can take these.*tool-installed-later`,
	} {
		if !regexp.MustCompile(want).MatchString(shown) {
			t.Errorf("want %s in:\n%s", want, shown)
		}
	}
}
