package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"assay/internal/files"
	"assay/internal/testenv"
	"assay/results"
	"assay/worker/script"
)

// stopPoint is a command that, once a test has armed it, stops there until the test lets it pass.
type stopPoint struct {
	t   *testing.T
	dir string
}

func newStopPoint(t *testing.T) stopPoint { return stopPoint{t, t.TempDir()} }

func (g stopPoint) command() string {
	return fmt.Sprintf(`if mv %[1]s/armed %[1]s/reached 2>/dev/null; then while [ -e %[1]s/reached ]; do sleep 0.05; done; fi`, g.dir)
}

func (g stopPoint) arm() { testenv.Write(g.t, g.dir, map[string]string{"armed": ""}) }

func (g stopPoint) await() {
	testenv.Eventually(g.t, "the command has stopped", func() bool {
		_, err := os.Stat(filepath.Join(g.dir, "reached"))
		return err == nil
	})
}

func (g stopPoint) open() { os.Remove(filepath.Join(g.dir, "reached")) }

// startRun starts `assay run`, and returns its process and what waits for its scorecard.
func startRun(t *testing.T, u *testenv.User, flags ...string) (*exec.Cmd, func() results.Scorecard) {
	var stdout, stderr strings.Builder
	cmd := u.Command(append([]string{"run", "sweep.yaml", "--json"}, flags...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	testenv.Check(t, cmd.Start())
	return cmd, func() (card results.Scorecard) {
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		u.Run(0, "report", "--json").JSON(&card)
		return card
	}
}

// jobOf returns the last job of a step in the newest run, with its evidence.
func jobOf(u *testenv.User, step string) (job results.Job) {
	var jobs []results.Job
	u.Run(0, "status", "latest", "--jobs", "--json").JSON(&jobs)
	for _, j := range jobs {
		if j.Step == step {
			job = results.Job{}
			u.Run(0, "show", fmt.Sprint(j.Job), "--json").JSON(&job)
		}
	}
	return job
}

func metricOf(card results.Scorecard, name string) float64 {
	return card.Suites[0].Arms[0].Metrics[name].Value
}

func TestAFaultOfTheMachineIsNoFailedGrading(t *testing.T) {
	for reason, strike := range map[string]func(*testing.T, testenv.Disk, stopPoint){
		"disk-full": func(t *testing.T, disk testenv.Disk, point stopPoint) {
			disk.Fill(t)
			point.open()
			time.Sleep(time.Second)
			disk.Free()
		},
		"folder-missing": func(t *testing.T, disk testenv.Disk, point stopPoint) {
			testenv.Check(t, files.Remove(filepath.Join(string(disk), "scratch")))
			point.open()
		},
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			u, point := testenv.NewUser(t), newStopPoint(t)
			disk := testenv.NewDisk(t, u.Home)
			u.Env = append(u.Env, "ASSAY_MIN_FREE=20MB")
			u.Write(map[string]string{
				"corpus.yaml": testenv.ShellTasks(t, 1, point.command()),
				"sweep.yaml":  "{corpus: corpus.yaml, attempts: 1, suites: [{suite: loop, arms: [gold]}]}",
			})
			u.Run(0, "corpus", "verify", "corpus.yaml", "--sandbox", "process")
			point.arm()
			_, await := startRun(t, u, "--sandbox", "process")
			point.await()
			strike(t, disk, point)
			card, grading := await(), jobOf(u, "grade")
			if story := wedgeStory(&grading); metricOf(card, "pass_at_1") != 1 || story[0] != "handed-back "+reason {
				t.Errorf("gold passes %v, after the attempts %q", metricOf(card, "pass_at_1"), story)
			}
		})
	}
}

func TestAFrozenRolloutGoesOnFromItsCheckpoint(t *testing.T) {
	testenv.Tool(t, "claude")
	point := newStopPoint(t)
	b := newRolloutBench(t, func(_ context.Context, _ string, _ int, r script.Request) script.Reply {
		return rolloutStep(r, "STATUS: DONE", rolloutBash(testenv.ShellFix(1)), rolloutBash(point.command()))
	})
	b.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""), "sweep.yaml": rolloutPrices + "attempts: 1\nsuites: [{suite: loop, arms: [native]}]",
	})
	point.arm()
	run, await := startRun(t, b.User, "--sandbox", "process")
	point.await()
	testenv.Check(t, run.Process.Signal(syscall.SIGSTOP))
	time.Sleep(6 * time.Second)
	testenv.Check(t, run.Process.Signal(syscall.SIGCONT))
	card := await()
	job, account := b.job(card.Run, "native")
	if story := wedgeStory(job); metricOf(card, "pass_at_1") != 1 || story[0] != "handed-back interrupted" || account.Turns != 3 {
		t.Errorf("it passes %v with %v, after the attempts %q", metricOf(card, "pass_at_1"), account, story)
	}
	if got := wedgeHistories(b.requests("")); !slices.Equal(got, []int{0, 1, 1, 2}) {
		t.Errorf("the requests came after turns %v; only the turn under way should be repeated", got)
	}
}

func TestAPausedOrKilledContainerIsNoScore(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	engine := b.WithDocker()
	b.shop("Fix the cart")
	b.sweep(`waits: {kind: command, run: [sh, -c, "touch /tmp/waiting; while [ ! -e /tmp/go ]; do sleep 0.05; done; echo Cart.cs"]}`,
		"arms: [waits]")
	_, await := startRun(t, b.User, "--slots", "1")
	var seen []string
	for _, act := range []func(id string){
		func(id string) { engine.CLI("pause", id) },
		func(id string) { engine.CLI("kill", id) },
		func(string) {
			marks, _ := filepath.Glob(filepath.Join(b.Home, "scratch", "*", "tmp", "waiting"))
			testenv.Write(t, filepath.Dir(marks[0]), map[string]string{"go": ""})
		},
	} {
		testenv.Eventually(t, "another attempt waits", func() bool {
			marks, _ := filepath.Glob(filepath.Join(b.Home, "scratch", "*", "tmp", "waiting"))
			if len(marks) != 1 || slices.Contains(seen, marks[0]) {
				return false
			}
			seen = append(seen, marks[0])
			return true
		})
		act(engine.Containers(b.Home)[0])
	}
	card, job := await(), jobOf(b.User, "retrieve")
	want := []string{"handed-back interrupted", "handed-back sandbox-died", "scored"}
	if story := wedgeStory(&job); !slices.Equal(story, want) || metricOf(card, "recall") != 0.5 {
		t.Errorf("recall %v after the attempts %q", metricOf(card, "recall"), story)
	}
}
