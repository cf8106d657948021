package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results"
)

// newUser has the embedded servers, as one who has only installed Assay does.
func newUser(t testing.TB) *testenv.User {
	u := testenv.NewUser(t)
	u.Env = append(u.Env, "ASSAY_DATABASE_URL=")
	u.WithClones()
	return u
}

func BenchmarkTrivialRun(b *testing.B) {
	u := newUser(b)
	u.Write(map[string]string{"sweep.yaml": `
corpus: builtin:sample
arms: {none: {kind: command, run: ["true"]}}
suites: [{suite: localize, arms: [none], sample: 1}]`})
	u.Run(0, "run", "sweep.yaml")
	var times []time.Duration
	for range 9 * b.N {
		times = append(times, timed(func() { u.Run(0, "run", "sweep.yaml") }))
	}
	report(b, map[string]float64{"median-s": median(times), "longest-s": quantile(times, 1)})
}

// BenchmarkCodeGraph asks the first change of each library. Both sides start with the repositories on disk.
func BenchmarkCodeGraph(b *testing.B) {
	testenv.Tool(b, "codegraph")
	u := newUser(b)
	run := func(arms string) (took time.Duration, ran map[string]int) {
		u.Write(map[string]string{"sweep.yaml": "{corpus: builtin:libraries, suites: [{suite: localize, per_repo: 1, arms: [" + arms + "]}]}"})
		var card results.Scorecard
		took = timed(func() { u.Run(0, "run", "sweep.yaml", "--json").JSON(&card) })
		ran = map[string]int{}
		for _, arm := range card.Suites[0].Arms {
			ran[arm.Arm] = arm.Jobs.Scored - arm.Jobs.Reused
		}
		return took, ran
	}
	run("grep") // mirrors the repositories, and builds no index
	var ran map[string]int
	steps := script(b, u)
	serial, parallel := used(b, func() { runSteps(b, steps, 1) }), used(b, func() { runSteps(b, steps, runtime.NumCPU()) })
	tasks, cold := len(steps), used(b, func() { _, ran = run("codegraph") })
	again, reran := run("codegraph")
	added, ranWithArm := run("codegraph, bm25")
	if ran["codegraph"] != tasks || reran["codegraph"]+ranWithArm["codegraph"] > 0 || ranWithArm["bm25"] != tasks {
		b.Fatalf("of %d tasks, the runs did %v, %v and %v", tasks, ran, reran, ranWithArm)
	}
	report(b, map[string]float64{
		"tasks": float64(tasks), "serial-s": serial.wall, "cold-s": cold.wall, "cold-ratio": serial.wall / cold.wall, "cold-target": 1.3,
		"parallel-s": parallel.wall, "parallel-ratio": serial.wall / parallel.wall,
		"serial-cpu-s": serial.cpu, "parallel-cpu-s": parallel.cpu, "cold-cpu-s": cold.cpu,
		"serial-cores-busy": serial.busy, "cores-busy": cold.busy,
		"again-s": again.Seconds(), "again-ratio": cold.wall / again.Seconds(), "again-target": 100, "arm-added-s": added.Seconds(),
	})
}

// runSteps does so many steps at once. With one for each core, a script shows what any runner could gain on this machine.
func runSteps(t testing.TB, steps []func() error, atOnce int) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, step := range steps {
		group.Go(step)
	}
	testenv.Check(t, group.Wait())
}

// script has a step for each of the sweep's tasks: a worktree, an index, a query.
func script(t testing.TB, u *testenv.User) (steps []func() error) {
	s, err := sweep.Load(filepath.Join(u.Dir, "sweep.yaml"))
	testenv.Check(t, err)
	locator := corpus.Locator{Mirrors: git.MirrorsIn(u.Home), CloneDirs: filepath.SplitList(os.Getenv("ASSAY_CLONES"))}
	draft, err := plan.Compile(t.Context(), s, locator)
	testenv.Check(t, err)
	libraries, err := corpus.Load(s.Corpus...)
	testenv.Check(t, err)
	arms, err := sweep.Builtins("retrieval")
	testenv.Check(t, err)
	env := u.Env
	for name, value := range arms["codegraph"].Env {
		env = append(env, name+"="+value)
	}
	for _, task := range draft.Plan.Suites[0].Tasks {
		if task.Skip != nil {
			continue
		}
		clone, tree := cloneOf(t, locator, libraries, task), filepath.Join(t.TempDir(), "tree")
		steps = append(steps, func() error {
			return errors.Join(
				try(t, env, clone, "git", "worktree", "add", "--quiet", "--detach", tree, task.Commit),
				try(t, env, tree, "codegraph", "init", "-y"),
				try(t, env, tree, "codegraph", "explore", "--max-files", "15", "--", task.Query),
				try(t, env, clone, "git", "worktree", "remove", "--force", tree))
		})
	}
	return steps
}

// cloneOf returns a clone that shares the objects of the task's repository, so that its worktrees touch nothing else.
func cloneOf(t testing.TB, locator corpus.Locator, c *corpus.Corpus, task *proto.Task) string {
	repos, _ := c.Pick(task.Repo.Name)
	source, err := locator.Open(t.Context(), repos[0])
	testenv.Check(t, err)
	clone := t.TempDir()
	command(t, nil, clone, "git", "clone", "--quiet", "--bare", "--shared", string(source.Git), ".")
	return clone
}

func command(t testing.TB, env []string, dir string, argv ...string) {
	testenv.Check(t, try(t, env, dir, argv...))
}

func try(t testing.TB, env []string, dir string, argv ...string) error {
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%q: %w\n%s", argv, err, out)
	}
	return nil
}

// usage has seconds on the clock, those of the processes that ran, and the share of the cores' time that was not idle.
// That share includes the kernel's own threads and waiting for the disk.
type usage struct{ wall, cpu, busy float64 }

func used(t testing.TB, fn func()) usage {
	children := func() float64 {
		var r syscall.Rusage
		testenv.Check(t, syscall.Getrusage(syscall.RUSAGE_CHILDREN, &r))
		return time.Duration(r.Utime.Nano() + r.Stime.Nano()).Seconds()
	}
	cpu, before := children(), idle(t)
	wall := timed(fn).Seconds()
	return usage{wall, children() - cpu, 1 - (idle(t)-before).Seconds()/wall/float64(runtime.NumCPU())}
}

// idle is how long the cores have been idle since the machine started, summed. Only Linux tells.
func idle(t testing.TB) time.Duration {
	text, err := os.ReadFile("/proc/uptime")
	if err != nil {
		t.Skip(err)
	}
	idle, err := time.ParseDuration(strings.Fields(string(text))[1] + "s")
	testenv.Check(t, err)
	return idle
}
