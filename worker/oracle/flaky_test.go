package oracle

import (
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/trx"
)

func TestAFlakyTestDoesNotFailACorrectEdit(t *testing.T) {
	want := &proto.TestProject{Expected: []*proto.ExpectedTest{{Name: "own", FailToPass: true}, {Name: "a"}, {Name: "b"}}}
	for _, c := range []struct {
		// failing has the tests that fail in each run; all of the runs must be made.
		failing []string
		passed  int32
	}{
		{[]string{""}, 3}, {[]string{"a", ""}, 3}, {[]string{"a b", "a", "b"}, 3},
		{[]string{"a", "a", "a"}, 2}, {[]string{"own"}, 2}, {[]string{"own a"}, 1},
	} {
		runs := 0
		next := func(*proto.TestProject) (trx.Run, error) {
			run := trx.Run{Report: &trx.Report{Files: 1, Tests: map[trx.ID]*trx.Test{}}}
			for _, test := range want.Expected {
				run.Tests[trx.ID{Name: test.Name}] = &trx.Test{Passed: 1}
			}
			for name := range strings.FieldsSeq(c.failing[runs]) {
				run.Tests[trx.ID{Name: name}], run.Exit = &trx.Test{Failed: 1}, 1
			}
			runs++
			return run, nil
		}
		first, _ := next(nil)
		grade := first.Grade(want)
		testenv.Check(t, excuseFlaky(want, grade, next))
		if grade.ExpectedPassed != c.passed || grade.Passed != (c.passed == 3) || runs != len(c.failing) {
			t.Errorf("%q: %v after %d runs", c.failing, grade, runs)
		}
	}
}
