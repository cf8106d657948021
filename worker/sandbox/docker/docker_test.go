package docker_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/worker/sandbox"
	"assay/worker/sandbox/docker"
	"assay/worker/sandbox/sandboxtest"
)

func TestContract(t *testing.T) { sandboxtest.Contract(t, testenv.Docker(t)) }

type container struct {
	sandbox.Box
	t   *testing.T
	dir sandbox.Dir
}

func open(t *testing.T, engine *testenv.Engine, spec sandbox.Spec) container {
	spec.Image = engine.ImageID
	if spec.Dir == "" {
		spec.Dir = sandbox.Dir(testenv.TempDir(t))
	}
	box, err := engine.Open(t.Context(), spec)
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, box.Close()) })
	return container{box, t, spec.Dir}
}

func (c container) sh(script string) sandbox.Result {
	c.t.Helper()
	r, err := sandbox.Run(c.t.Context(), c, sandbox.Cmd{Argv: []string{"sh", "-c", script}}, time.Hour)
	testenv.Check(c.t, err)
	return r
}

func (c container) prints(script, want string) {
	c.t.Helper()
	if r := c.sh(script); strings.Join(strings.Fields(string(r.Stdout)), " ") != want {
		c.t.Errorf("%s printed %q, want %q; %s", script, r.Stdout, want, r.Describe())
	}
}

func TestConfinement(t *testing.T) {
	engine, dir, shared, output := testenv.Docker(t), sandbox.Dir(testenv.TempDir(t)), testenv.TempDir(t), testenv.TempDir(t)
	outside := filepath.Join(t.TempDir(), "outside")
	testenv.Check(t, dir.Create())
	testenv.Check(t, os.WriteFile(outside, nil, 0o600))
	testenv.Check(t, os.Symlink(outside, filepath.Join(dir.Work(), "link")))
	testenv.Check(t, os.WriteFile(filepath.Join(shared, "private"), []byte("readable"), 0o600))
	c := open(t, engine, sandbox.Spec{
		Dir: dir, Mounts: []sandbox.Mount{{Host: shared, Name: "shared"}, {Host: output, Name: "out", Writable: true}},
	})

	c.prints(`[ "$(id -u)" != 0 ] && grep -E '^(CapBnd|NoNewPrivs)' /proc/self/status`, "CapBnd: 0000000000000000 NoNewPrivs: 1")
	c.prints(`cat /assay/shared/private`, "readable")
	c.prints(`for d in /assay/shared /assay/out /assay/relay /tmp; do touch $d/new && echo $d; done`, "/assay/out /tmp")
	c.prints(`grep -o ' / [^ ]* r[ow]' /proc/mounts | cut -d ' ' -f 4`, "ro")
	c.prints(`test -e link || echo dangling`, "dangling")
	c.prints(`tail -n +2 /proc/net/route | wc -l`, "0")
	if got := c.Path(filepath.Join(shared, "private")) + " " + c.Path(dir.Home()); got != "/assay/shared/private /home/subject" {
		t.Errorf("paths: %s", got)
	}
	if owner(t, outside) != os.Getuid() {
		t.Error("a link's target was handed to the subject")
	}
	open(t, engine, sandbox.Spec{Network: true}).prints(`tail -n +2 /proc/net/route | grep -q . && echo routed`, "routed")
}

func TestMemoryCap(t *testing.T) {
	c := open(t, testenv.DockerWith(t, docker.Config{Memory: 64 << 20}), sandbox.Spec{})
	if r := c.sh(`head -c 500000000 /dev/zero | tail`); !r.OutOfMemory {
		t.Errorf("beyond the cap: %s", r.Describe())
	}
	if r := c.sh(`kill -9 $$`); r.OutOfMemory || r.Code != 137 {
		t.Errorf("another kill is not the cap's: %s", r.Describe())
	}
}

func TestPidsCap(t *testing.T) {
	engine := testenv.DockerWith(t, docker.Config{Pids: 40})
	c := open(t, engine, sandbox.Spec{})
	// The loop has an end only so that a missing cap fails the test and not the machine.
	r := c.sh(`n=0; while [ $n -lt 400 ]; do sleep 3600 >/dev/null 2>&1 & n=$((n+1)); echo $n; done`)
	if forks := len(strings.Fields(string(r.Stdout))); r.Code == 0 || forks < 20 || forks >= 40 {
		t.Errorf("%d forks, then %s", forks, r.Describe())
	}
	testenv.Check(t, c.Close())
	if len(engine.Containers(string(c.dir))) > 0 {
		t.Error("the container outlived its box")
	}
}

func TestWhoEndedACommand(t *testing.T) {
	engine := testenv.Docker(t)
	c := open(t, engine, sandbox.Spec{})
	if r := c.sh(`kill -9 $PPID`); r.Code != 137 {
		t.Errorf("killing its own launcher is the subject's doing: %s", r.Describe())
	}
	said, says := io.Pipe()
	process, err := c.Start(t.Context(), sandbox.Cmd{Argv: []string{"sh", "-c", "printf x; sleep 3600"}, Stdout: says})
	testenv.Check(t, err)
	_, err = said.Read(make([]byte, 1))
	testenv.Check(t, err)
	engine.CLI("kill", engine.Containers(string(c.dir))[0])
	if exit, err := process.Wait(); err == nil {
		t.Errorf("a container ended from outside is not the subject's answer: %+v", exit)
	}
}

func TestReapsOnlyTheDeadOfItsHome(t *testing.T) {
	config := docker.Config{Dir: t.TempDir()}
	dead, live, stranger := testenv.DockerWith(t, config), testenv.DockerWith(t, config), testenv.Docker(t)
	boxes := []container{open(t, dead, sandbox.Spec{}), open(t, live, sandbox.Spec{}), open(t, stranger, sandbox.Spec{})}
	dead.Close()
	stranger.Close()
	next := testenv.DockerWith(t, config)
	var left []int
	for _, c := range boxes {
		left = append(left, len(next.Containers(string(c.dir))))
	}
	if !slices.Equal(left, []int{0, 1, 1}) {
		t.Errorf("containers of the dead, the live and another home's worker: %v", left)
	}
}

func TestJobImageHasItsTools(t *testing.T) {
	c := open(t, testenv.Docker(t), sandbox.Spec{})
	c.prints(`dotnet --list-runtimes | sed 's/^Microsoft.\([A-Za-z]*\).App \([0-9]*\).*/\1\2/'`,
		"AspNetCore8 AspNetCore9 AspNetCore10 NETCore8 NETCore9 NETCore10")
	const tools = "dotnet git rg node npm npx python3 pip codegraph ast-grep claude codex opencode copilot"
	c.prints(`for tool in `+tools+`; do $tool --version >/dev/null 2>&1 && echo $tool; done`, tools)
	c.prints(`python3 -c 'import ensurepip, venv' && ! test -e ~/.cache/copilot/pkg && echo ready`, "ready")
}

func owner(t *testing.T, file string) int {
	info, err := os.Stat(file)
	testenv.Check(t, err)
	return int(info.Sys().(*syscall.Stat_t).Uid)
}
