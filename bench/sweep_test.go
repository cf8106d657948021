package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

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
	u.Env = append(u.Env, "ASSAY_DATABASE_URL=", "ASSAY_CLONES="+os.Getenv("ASSAY_CLONES"))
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
	var serial, cold time.Duration
	var tasks int
	var ran map[string]int
	serialBusy := busyDuring(b, func() { serial, tasks = serialScript(b, u) })
	busy := busyDuring(b, func() { cold, ran = run("codegraph") })
	again, reran := run("codegraph")
	added, ranWithArm := run("codegraph, bm25")
	if ran["codegraph"] != tasks || reran["codegraph"]+ranWithArm["codegraph"] > 0 || ranWithArm["bm25"] != tasks {
		b.Fatalf("of %d tasks, the runs did %v, %v and %v", tasks, ran, reran, ranWithArm)
	}
	report(b, map[string]float64{
		"tasks": float64(tasks), "serial-s": serial.Seconds(), "cold-s": cold.Seconds(), "cold-ratio": serial.Seconds() / cold.Seconds(),
		"serial-cores-busy": serialBusy, "cores-busy": busy,
		"again-s": again.Seconds(), "again-ratio": cold.Seconds() / again.Seconds(), "arm-added-s": added.Seconds(),
	})
}

// serialScript does the sweep's tasks one by one: a worktree, an index, a query.
func serialScript(t testing.TB, u *testenv.User) (took time.Duration, tasks int) {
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
		tasks++
		took += timed(func() {
			command(t, env, clone, "git", "worktree", "add", "--quiet", "--detach", tree, task.Commit)
			command(t, env, tree, "codegraph", "init", "-y")
			command(t, env, tree, "codegraph", "explore", "--max-files", "15", "--", task.Query)
			command(t, env, clone, "git", "worktree", "remove", "--force", tree)
		})
	}
	return took, tasks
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
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
}

// busyDuring is the share of the cores' time that was used.
func busyDuring(t testing.TB, fn func()) float64 {
	before := idle(t)
	took := timed(fn)
	return 1 - (idle(t)-before).Seconds()/took.Seconds()/float64(runtime.NumCPU())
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
