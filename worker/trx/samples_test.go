package trx

import (
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

// The samples were written for this test, each in the shape of one test framework's reports.
func TestSampleReports(t *testing.T) {
	for name, c := range map[string]struct {
		exit               int
		framework, failure string
		renews             Test
		skipped            int
	}{
		"xunit":  {1, "net8.0", proto.FailureTests, Test{1, 1, 0, "Expected 2, got 3"}, 1},
		"nunit":  {0, "net9.0", "", Test{Passed: 2}, 1},
		"mstest": {0, "net8.0", "", Test{Passed: 2}, 0},
		"crash":  {1, "net8.0", proto.FailureCrash, Test{Passed: 2}, 0},
	} {
		report, err := Read("testdata", name)
		testenv.Check(t, err)
		id := ID{Assembly: "Library.Tests.dll", Framework: c.framework, Name: "Library.LoanTests.Renews"}
		if got := report.Tests[id]; got == nil || *got != c.renews || report.ByName()["Library.LoanTests.Expires"].Skipped != c.skipped {
			t.Errorf("%s: %v is %+v, among %v", name, id, got, report.ByName())
		}
		grade := Run{Exit: c.exit, Report: report}.Grade(&proto.TestProject{Expected: []*proto.ExpectedTest{{Name: id.Name, Cases: 2}}})
		if grade.Failure != c.failure || grade.Passed != (c.failure == "") {
			t.Errorf("%s: %v, want the failure %q", name, grade, c.failure)
		}
	}
}
