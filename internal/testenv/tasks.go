package testenv

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shellRunner reports each tests/*.sh as a test. A test fails without room for a temporary file, as real ones do.
const shellRunner = `for test in tests/*.sh; do
	printf '<testcase classname="shell" name="%s">' "$test"
	{ . ./before.sh && head -c 100000 /dev/zero >"$TMPDIR/room" && sh "$test"; } >&2 || printf '<failure/>'
	echo '</testcase>'
done | { rows=$(cat); echo "<testsuite>$rows</testsuite>" >"$1/tests.xml"; }
`

// ShellTasks returns a corpus of tasks for the loop suite that need no SDK. Task n, from 1 on, has the title
// "Repair widget n" and is solved by [ShellFix]. The shell runs the command before, in each test.
func ShellTasks(t testing.TB, tasks int, before string) (corpus string) {
	repo := NewRepo(t)
	files := map[string]string{"run.sh": shellRunner, "before.sh": before + "\ntrue\n", "tests/0.sh": "true\n"}
	for n := 1; n <= tasks; n++ {
		files[fmt.Sprintf("src/%d.txt", n)] = "broken\n"
	}
	repo.Commit("Start", files)
	var changes []string
	for n := 1; n <= tasks; n++ {
		changes = append(changes, repo.Commit(fmt.Sprint("Repair widget ", n), map[string]string{
			fmt.Sprintf("src/%d.txt", n): "fixed\n", fmt.Sprintf("tests/%d.sh", n): fmt.Sprintf("grep -q fixed src/%d.txt\n", n),
		}))
	}
	return fmt.Sprintf(`repos: [{name: widgets, url: %q, extensions: [txt], changes: ["%s"], recipe: {test: [sh, run.sh, "{{results}}"]}}]`,
		repo.Dir, strings.Join(changes, `", "`))
}

// ShellFix is the command that solves a task of [ShellTasks].
func ShellFix(task int) string { return fmt.Sprintf("echo fixed > src/%d.txt", task) }

// Disk is a small disk that a test can fill.
type Disk string

// NewDisk mounts a disk of 200 MB on a folder, which takes root.
func NewDisk(t testing.TB, dir string) Disk {
	t.Helper()
	Check(t, os.MkdirAll(dir, 0o755))
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=200m,mode=755", "tmpfs", dir).CombinedOutput(); err != nil {
		Missing(t, "cannot mount a small disk: %v: %s", err, out)
	}
	t.Cleanup(func() { Check(t, exec.Command("umount", "-l", dir).Run()) })
	return Disk(dir)
}

func (d Disk) filler() string { return filepath.Join(string(d), "filler") }

// Fill leaves no room on the disk.
func (d Disk) Fill(t testing.TB) {
	t.Helper()
	zeros, err := os.Open("/dev/zero")
	Check(t, err)
	defer zeros.Close()
	filler, err := os.Create(d.filler())
	Check(t, err)
	defer filler.Close()
	_, _ = io.Copy(filler, zeros) // until it fails
}

// Free undoes [Disk.Fill].
func (d Disk) Free() { os.Remove(d.filler()) }
