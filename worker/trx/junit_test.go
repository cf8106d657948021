package trx

import (
	"maps"
	"path/filepath"
	"syscall"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

const junit = `<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites tests="99"><testsuite><testsuite>
<testcase classname="m" name="passes"><system-out>failure</system-out></testcase>
<testcase classname="m" name="rows"><failure message="why"/></testcase><testcase classname="m" name="rows"/>
</testsuite><testcase classname="m" name="errs"><error>how</error></testcase>
<testcase name="skips"><skipped/></testcase><testcase classname="m" name="off" status="notrun"/></testsuite></testsuites>`

func TestReportsOfACommand(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"a/out/junit.xml": junit, "a/out/coverage.xml": "<coverage/>", "a/out/log.txt": "<",
		"b/out/tests.trx": written("net10.0", "Completed", "", "Adds=Passed"), "cut/junit.xml": junit[:200]})
	testenv.Check(t, syscall.Mkfifo(filepath.Join(dir, "a/out/pipe.xml"), 0o644))
	w := Written{dir, []string{"*/out", "a/out/*.xml", "absent"}}
	report, err := w.Read()
	testenv.Check(t, err)
	want := map[string]Test{
		"m.passes": {Passed: 1}, "m.rows": {1, 1, 0, "why"}, "m.errs": {0, 1, 0, "how"}, "skips": {Skipped: 1}, "m.off": {Skipped: 1},
		"N.C.Adds": {Passed: 1},
	}
	if !maps.Equal(report.ByName(), want) || report.Files != 2 || report.Unreadable != "" {
		t.Errorf("got %v of %+v", report.ByName(), report)
	}
	for name, failure := range map[string]string{"m.passes": "", "m.rows": proto.FailureTests, "skips": proto.FailureMissing,
		"m.gone": proto.FailureMissing} {
		project := &proto.TestProject{HasFailing: true, Expected: []*proto.ExpectedTest{{Name: name}}}
		if got := (Run{Platform: Command, Exit: 3, Report: report}).Grade(project); got.Failure != failure {
			t.Errorf("%s: %v", name, got)
		}
	}
	if stuck, err := w.Clear(); stuck != nil || err != nil {
		t.Fatal(stuck, err)
	}
	for _, w := range []Written{w, {dir, []string{"cut"}}} {
		if report, err := w.Read(); err != nil || (Run{Platform: Command, Report: report}).Broken() != proto.FailureNoReport {
			t.Errorf("%v: %+v, %v", w.Patterns, report, err)
		}
	}
}
