package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"assay/internal/testenv"
	"assay/results"
)

func TestARunOutlivesItsEmbeddedPostgres(t *testing.T) {
	t.Parallel()
	u, point := testenv.NewUser(t), newStopPoint(t)
	u.Env = append(u.Env, "ASSAY_DATABASE_URL=")
	u.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 2, point.command()),
		"sweep.yaml":  "{corpus: corpus.yaml, attempts: 1, suites: [{suite: loop, arms: [gold]}]}",
	})
	point.arm()
	_, finish := startRun(t, u, "--sandbox", "process", "--slots", "1")
	point.await()
	text, err := os.ReadFile(filepath.Join(u.Home, "postgres", "cluster", "data", "postmaster.pid"))
	testenv.Check(t, err)
	var postmaster int
	_, err = fmt.Sscan(string(text), &postmaster)
	testenv.Check(t, err)
	testenv.Check(t, syscall.Kill(postmaster, syscall.SIGKILL))
	point.open()
	wantAllPassed(t, finish(), 2)
}

func wantAllPassed(t *testing.T, card results.Scorecard, tasks int) {
	t.Helper()
	if arm := card.Suites[0].Arms[0]; arm.Jobs.Scored != tasks || arm.Metrics["pass_at_1"].Value != 1 {
		t.Errorf("jobs %+v, pass_at_1 %+v", arm.Jobs, arm.Metrics["pass_at_1"])
	}
}

func TestScratchCacheAndMirrorsMayEachBeALinkToAnotherDisk(t *testing.T) {
	u := testenv.NewUser(t)
	u.Env = append(u.Env, "ASSAY_MIN_FREE=10MB")
	var others []string
	for _, name := range []string{"scratch", "cache", "mirrors"} {
		disk := string(testenv.NewDisk(t, filepath.Join(testenv.TempDir(t), `a "large": disk`)))
		testenv.Write(t, disk, map[string]string{"photos/a": ""})
		testenv.Check(t, os.Symlink(disk, filepath.Join(u.Home, name)))
		others = append(others, filepath.Join(disk, "photos", "a"))
	}
	u.Write(map[string]string{
		"corpus.yaml": testenv.ShellTasks(t, 1, ""),
		"sweep.yaml": `{corpus: corpus.yaml, attempts: 1, suites: [{suite: loop, arms: [real]}],
  arms: {real: {kind: command, run: [sh, -c, 'test "$(pwd -P)" = "$0" && ` + testenv.ShellFix(1) + `', "{{workspace}}"]}}}`,
	})
	var card results.Scorecard
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	wantAllPassed(t, card, 1)
	for _, file := range others {
		_, err := os.Stat(file)
		testenv.Check(t, err)
	}
}

func TestAFailedIndexIsNotBuiltForEachJob(t *testing.T) {
	t.Parallel()
	b := newArmBench(t)
	b.shop("Round the cart's price")
	b.sweep(fmt.Sprintf(`
  crash: {kind: command, version: "1", run: [echo, Cart.cs], index: [[sh, -c, 'echo crash >> %[1]s/builds; test -e %[1]s/fixed']]},
  hang: {kind: command, version: "1", run: [echo, Cart.cs], index: [[sh, -c, 'echo hang >> %[1]s/builds; sleep 999']], index_timeout: 2s}`,
		b.Dir), "arms: [crash, hang], rollouts: 5")
	builds := func(arm string) int {
		text, _ := os.ReadFile(filepath.Join(b.Dir, "builds"))
		return strings.Count(string(text), arm)
	}
	b.run(4, "--slots", "4")
	if builds("crash") != 2 || builds("hang") > 2 || b.arm("crash").Jobs.Lost != 5 || b.arm("hang").Jobs.Scored != 5 {
		t.Errorf("%d builds that crash and %d that hang; jobs %+v and %+v",
			builds("crash"), builds("hang"), b.arm("crash").Jobs, b.arm("hang").Jobs)
	}
	b.Write(map[string]string{"fixed": ""})
	b.Run(0, "retry", b.card.Run, "--sandbox", "process")
}
