package oracle

import (
	"slices"

	"assay/proto"
	"assay/worker/trx"
)

// excuseFlaky runs the tests again where all of the change's own passed and a few others failed. One that passes any time is
// flaky and not broken: a verification's few runs cannot find every such test, and it must not fail a correct edit.
func excuseFlaky(want *proto.TestProject, grade *proto.Grade, again func(failed *proto.TestProject) (trx.Run, error)) error {
	for range runsPerSide - 1 {
		failed := &proto.TestProject{HasFailing: true}
		for _, test := range want.Expected {
			listed := slices.ContainsFunc(grade.Failed, func(f *proto.FailedTest) bool { return f.Name == test.Name && f.Status == "failed" })
			if listed && !test.FailToPass {
				failed.Expected = append(failed.Expected, test)
			}
		}
		if n := int32(len(failed.Expected)); n == 0 || n < grade.Expected-grade.ExpectedPassed {
			return nil
		}
		run, err := again(failed)
		if err != nil || run.Broken() != "" {
			return err
		}
		rest := run.Grade(failed)
		grade.Passed, grade.Failure, grade.Failed = rest.Passed, rest.Failure, rest.Failed
		grade.ExpectedPassed += rest.ExpectedPassed
	}
	return nil
}
