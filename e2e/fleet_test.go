package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"assay/internal/fleettest"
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
