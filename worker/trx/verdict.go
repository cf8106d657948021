package trx

import (
	"strings"

	"assay/proto"
)

// Run is a finished test command.
type Run struct {
	Platform Platform
	Exit     int
	TimedOut bool
	*Report
}

// Microsoft.Testing.Platform's exit statuses. The other platforms exit 1 whatever went wrong.
const (
	mtpTestsFailed = 2
	mtpNoTests     = 8
)

// maxListed bounds the tests that a grade names.
const maxListed = 20

// Broken returns why the run says nothing sure about any test: a timeout, a crash or no report.
// It is empty for a run that reached its end, whether its tests passed or not.
func (r Run) Broken() string {
	orderly := r.Exit == 0 || r.Exit == 1 || r.Platform == Command
	if r.Platform == MTP {
		orderly = r.Exit == 0 || r.Exit == mtpTestsFailed || r.Exit == mtpNoTests
	}
	switch {
	case r.TimedOut:
		return proto.FailureTimeout
	case r.Aborted != "" || r.Exit > 128 || r.Exit < 0: // killed by a signal
		return proto.FailureCrash
	case r.Files == 0 || r.Unreadable != "":
		return proto.FailureNoReport
	case !orderly:
		return proto.FailureCrash
	}
	return ""
}

// Grade grades the run of one project. It passes if the run reached its end, every expected test
// passed with at least its count of cases, and nothing else failed. Where the real change has failing
// tests too, other tests may fail, but a failing exit status still needs a failed case to explain it.
func (r Run) Grade(want *proto.TestProject) *proto.Grade {
	grade := &proto.Grade{Expected: int32(len(want.Expected))}
	tests, anyFailed := r.Parts(), false
	for _, expected := range want.Expected {
		t := tests[expected.Name]
		if whole, some := strings.CutSuffix(expected.Name, PassingCases); some && t.Passed < int(expected.Cases) {
			t = tests[whole] // which says why there are too few
		}
		failed := &proto.FailedTest{Name: expected.Name, Message: t.Message}
		switch {
		case t.Failed > 0:
			failed.Status, anyFailed = "failed", true
		case t.Skipped > 0:
			failed.Status = "skipped"
		case t.Passed < max(1, int(expected.Cases)):
			failed.Status = "missing"
		default:
			grade.ExpectedPassed++
			continue
		}
		if len(grade.Failed) < maxListed {
			grade.Failed = append(grade.Failed, failed)
		}
	}
	// Status 8 says that some project had nothing to run, which the expected tests decide.
	quiet := (r.Exit == 0 && !r.Failed) || (r.Platform == MTP && r.Exit == mtpNoTests)
	clean := quiet && !r.HasFailing()
	grade.Failure = r.Broken()
	switch {
	case grade.Failure != "":
	case anyFailed:
		grade.Failure = proto.FailureTests
	case grade.ExpectedPassed < grade.Expected || len(tests) == 0:
		grade.Failure = proto.FailureMissing
	case clean || (want.HasFailing && r.HasFailing()):
		grade.Passed = true
	default:
		grade.Failure = proto.FailureTests
	}
	return grade
}
