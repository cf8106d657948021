package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"assay/internal/testenv"
)

// sandboxSweep has an arm that answers Cart.cs in a container, and Other.cs elsewhere.
func sandboxSweep(t *testing.T, arms string) *armBench {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Round the price of a cart")
	b.sweep(`where: {kind: command, run: [sh, -c, 'if [ "$PWD" = /workspace ]; then echo Cart.cs; else echo Other.cs; fi']},
  also: {kind: command, run: [echo, Price.cs]}, waits: {kind: command, run: [sh, -c, 'touch "$HOME/waiting"; sleep 3600']}`,
		"arms: ["+arms+"]")
	return b
}

// runInDefaultSandbox runs the sweep without naming a sandbox, and returns its progress.
func (b *armBench) runInDefaultSandbox(flags ...string) string {
	out := b.Run(0, append([]string{"run", "sweep.yaml", "--json"}, flags...)...)
	out.JSON(&b.card)
	b.Run(0, "status", b.card.Run, "--jobs", "--json").JSON(&b.jobs)
	return out.Stderr
}

func TestDockerIsTheDefaultWhereAnEngineAnswers(t *testing.T) {
	b := sandboxSweep(t, "where")
	if said := b.Run(1, "run", "sweep.yaml", "--sandbox", "docker").Stderr; !strings.Contains(said, "no Docker engine answers") {
		t.Errorf("without an engine: %s", said)
	}
	engine := b.WithDocker()
	b.runInDefaultSandbox()
	b.want("where", 0, "scored", "Cart.cs")
	if left := engine.Containers(b.Home); len(left) > 0 {
		t.Errorf("containers are left: %v", left)
	}
}

func TestContainerEndsWithItsKilledWorker(t *testing.T) {
	b := sandboxSweep(t, "waits")
	engine := b.WithDocker()
	run := b.Command("run", "sweep.yaml")
	testenv.Check(t, run.Start())
	testenv.Eventually(t, "the arm runs", func() bool {
		found, _ := filepath.Glob(filepath.Join(b.Home, "scratch", "*", "home", "waiting"))
		return len(found) > 0 && len(engine.Containers(b.Home)) > 0
	})
	testenv.Check(t, run.Process.Kill())
	_ = run.Wait()
	testenv.Eventually(t, "its container is gone", func() bool { return len(engine.Containers(b.Home)) == 0 })
}

func TestJobImageThatCannotBeBuilt(t *testing.T) {
	b, engine := sandboxSweep(t, "grep, where, also"), testenv.NewEmptyEngine(t)
	b.Env = append(b.Env, "DOCKER_HOST="+engine.Host)
	b.run(0)
	if engine.Requests.Load() > 0 {
		t.Error("--sandbox process spoke to the engine")
	}
	said := b.runInDefaultSandbox()
	b.want("where", 0, "scored", "Other.cs")
	if engine.Builds.Load() != 1 || !strings.Contains(said, "no registry answers") || strings.Count(said, "using the process sandbox") != 1 {
		t.Errorf("%d builds, and said:\n%s", engine.Builds.Load(), said)
	}
	b.runInDefaultSandbox("--sandbox", "docker")
	if j := b.job("where", 0); j.Status != "skipped" || !strings.Contains(j.Detail, "cannot build the image") {
		t.Errorf("docker was asked for by name: %s, %s", j.Status, j.Detail)
	}
	builds := engine.Builds.Load()
	b.sweep("", "arms: [grep, bm25]")
	b.runInDefaultSandbox()
	if engine.Builds.Load() != builds {
		t.Error("built-in arms need no image")
	}
}

func TestWorkerShortOfDiskTakesNoJobs(t *testing.T) {
	b := sandboxSweep(t, "grep")
	b.Env = append(b.Env, "ASSAY_MIN_FREE=lots")
	if said := b.Run(2, "run", "sweep.yaml").Stderr; !strings.Contains(said, "ASSAY_MIN_FREE must be a size") {
		t.Errorf("said: %s", said)
	}
	b.Env = append(b.Env, "ASSAY_MIN_FREE=100PB")
	log, err := os.Create(filepath.Join(b.Dir, "log"))
	testenv.Check(t, err)
	defer log.Close()
	run := b.Command("run", "sweep.yaml")
	run.Stderr = log
	testenv.Check(t, run.Start())
	testenv.Eventually(t, "the worker says that it rests", func() bool {
		said := armFileText(t, log.Name())
		return strings.Contains(said, "taking no jobs: the disk") && strings.Contains(said, "0/1 jobs\n")
	})
	testenv.Check(t, run.Process.Signal(syscall.SIGINT))
	_ = run.Wait()
	if run.ProcessState.ExitCode() != 4 {
		t.Errorf("exit status %d:\n%s", run.ProcessState.ExitCode(), armFileText(t, log.Name()))
	}
}
