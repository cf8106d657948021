package trx

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

// written makes a report from rows such as "Adds(1)=Passed".
func written(framework, outcome, runError string, rows ...string) string {
	var results, definitions string
	for i, r := range rows {
		name, result, _ := strings.Cut(r, "=")
		results += fmt.Sprintf(
			`<UnitTestResult testId="%d" outcome="%s"><Output><ErrorInfo><Message>why</Message></ErrorInfo></Output></UnitTestResult>`, i, result)
		definitions += fmt.Sprintf(`<UnitTest id="%d"><TestMethod codeBase="/w/net5.0/bin/%s/T.dll" className="N.C" name="%s"/></UnitTest>`,
			i, framework, name)
	}
	return fmt.Sprintf("\uFEFF"+`<?xml version="1.0" encoding="utf-8"?><TestRun><Results>%s</Results><TestDefinitions>%s</TestDefinitions>`+
		`<ResultSummary outcome="%s"><RunInfos><RunInfo outcome="Error"><Text>%s</Text></RunInfo></RunInfos></ResultSummary></TestRun>`,
		results, definitions, outcome, runError)
}

func readWritten(t *testing.T, reports ...string) *Report {
	dir := t.TempDir()
	for i, text := range reports {
		testenv.Write(t, dir, map[string]string{fmt.Sprintf("out/%d.trx", i): text})
	}
	report, err := Read(dir, "out")
	testenv.Check(t, err)
	return report
}

func TestGrade(t *testing.T) {
	const aborted = "The active test run was aborted. Reason: Test host process crashed"
	one := func(outcome, runError string, rows ...string) []string {
		return []string{written("net10.0", outcome, runError, append(rows, "Adds(1)=Passed")...)}
	}
	green, otherRed := one("Completed", "", "Adds(2)=Passed"),
		one("Failed", "[xUnit.net 00:00:01.00] N.C.Aborted [FAIL]", "Adds(2)=Passed", "Other=Failed")
	for name, c := range map[string]struct {
		run        Run
		reports    []string
		hasFailing bool
		want       string
	}{
		"green":                      {Run{}, green, false, ""},
		"more cases":                 {Run{}, one("Completed", "", "Adds(2)=Passed", "Adds(3)=Passed"), false, ""},
		"fewer cases":                {Run{}, one("Completed", ""), false, proto.FailureMissing},
		"skipped":                    {Run{}, one("Completed", "", "Adds(2)=Passed", "Adds(3)=NotExecuted"), false, proto.FailureMissing},
		"failed":                     {Run{Exit: 1}, one("Failed", "", "Adds(2)=Failed"), true, proto.FailureTests},
		"another fails":              {Run{Exit: 1}, otherRed, false, proto.FailureTests},
		"another fails anyway":       {Run{Exit: 1}, otherRed, true, ""},
		"another fails anyway, MTP":  {Run{Platform: MTP, Exit: 2}, otherRed, true, ""},
		"and then a crash":           {Run{Exit: 1}, one("Failed", aborted, "Adds(2)=Passed", "Other=Failed"), true, proto.FailureCrash},
		"and then a crash, MTP":      {Run{Platform: MTP, Exit: 7}, otherRed, true, proto.FailureCrash},
		"and then a kill":            {Run{Exit: 137}, otherRed, true, proto.FailureCrash},
		"an unexplained status":      {Run{Exit: 1}, green, true, proto.FailureTests},
		"a timeout":                  {Run{TimedOut: true}, green, false, proto.FailureTimeout},
		"no report":                  {Run{}, nil, false, proto.FailureNoReport},
		"a cut report":               {Run{}, []string{green[0], green[0][:300]}, false, proto.FailureNoReport},
		"an empty report":            {Run{}, []string{green[0], ""}, false, proto.FailureNoReport},
		"a green one beside the red": {Run{}, append(one("Failed", "", "Adds(2)=Failed"), green...), true, proto.FailureTests},
		"a case in each framework": {Run{}, append(one("Completed", ""), written("net8.0", "Completed", "", "Adds(2)=Passed")),
			false, proto.FailureMissing},
	} {
		c.run.Report = readWritten(t, c.reports...)
		grade := c.run.Grade(&proto.TestProject{HasFailing: c.hasFailing, Expected: []*proto.ExpectedTest{{Name: "N.C.Adds", Cases: 2}}})
		if grade.Failure != c.want || grade.Passed != (c.want == "") {
			t.Errorf("%s: %v, want failure %q", name, grade, c.want)
		}
	}
}

func TestCasesAreCountedByMethod(t *testing.T) {
	nested := strings.Replace(written("debug_net8.0", "Failed", "", "Rows=Passed", "Red=Failed"), "</Output>",
		`</Output><InnerResults><UnitTestResult outcome="Passed"/><UnitTestResult outcome="Passed"/></InnerResults>`, 1)
	report := readWritten(t, nested)
	if got := report.Passing(); !maps.Equal(got, map[string]int{"N.C.Rows": 2}) {
		t.Errorf("passing %v", got)
	}
	if got := report.Tests[ID{"T.dll", "net8.0", "N.C.Red"}]; got == nil || *got != (Test{Failed: 1, Message: "why"}) {
		t.Errorf("tests %v", report.Tests)
	}
}

func TestReadKeepsToRegularFilesInside(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	testenv.Write(t, outside, map[string]string{"green.trx": written("net10.0", "Completed", "", "Adds=Passed")})
	testenv.Write(t, dir, map[string]string{"odd/folder.trx/a": "", "huge/a.trx": ""})
	testenv.Check(t, os.Symlink(outside, filepath.Join(dir, "link")))
	testenv.Check(t, os.Symlink(filepath.Join(outside, "green.trx"), filepath.Join(dir, "odd", "link.trx")))
	testenv.Check(t, syscall.Mkfifo(filepath.Join(dir, "odd", "pipe.trx"), 0o600))
	testenv.Check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	testenv.Check(t, os.Truncate(filepath.Join(dir, "huge", "a.trx"), maxBytes+1))
	for folder, unreadable := range map[string]bool{"odd": false, "absent": false, "link": true, "pipe": true, "huge": true} {
		report, err := Read(dir, folder)
		testenv.Check(t, err)
		if report.Files > 0 || (report.Unreadable != "") != unreadable {
			t.Errorf("%s: %+v", folder, report)
		}
	}
}

func TestArguments(t *testing.T) {
	const mtp = "\uFEFF" + `{"$schema": "https://x/y", /* runs */ "test": {"runner": "Microsoft.Testing.Platform"}} // all`
	const xunit, extension = `"xunit.v3.core/3.2.2": {}`, `"Microsoft.Testing.Extensions.TrxReport/2.0.0": {}`
	for _, c := range []struct{ global, bridge, assets, want string }{
		{"", "", `"xunit/2.9.3"`, "T.csproj --no-build --framework net8.0 --logger trx"},
		{`{/* "test": {"runner": "Microsoft.Testing.Platform"} */}`, "false", xunit, "T.csproj --no-build --framework net8.0 --logger trx"},
		{mtp, "true", `"TUnit/1.0.0"`, "--project T.csproj --no-build --framework net8.0 --report-trx"},
		{mtp, "", xunit, "--project T.csproj --no-build --framework net8.0 --report-xunit-trx"},
		{mtp, "", xunit + extension, "--project T.csproj --no-build --framework net8.0 --report-trx"},
		{"{}", "True\n", `"MSTest/3.11.1"`, "T.csproj --no-build --framework net8.0 -p:TestingPlatformCaptureOutput=false -- --report-trx"},
		{"", "true", xunit, "T.csproj --no-build --framework net8.0 -p:TestingPlatformCaptureOutput=false -- --report-xunit-trx"},
	} {
		got := strings.Join(Detect([]byte(c.global), c.bridge, []byte(c.assets)).Args("T.csproj", "net8.0", "/out"), " ")
		if got != "test "+c.want+" --results-directory /out" {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
