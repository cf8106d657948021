// Package run has the steps that workers run for the sets suites.
package run

import (
	"context"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.SuiteSemantics: step.ScoreIndexTimeout(enumerate, &proto.Outcome{Set: new(proto.SetAnswer)}),
	proto.SuiteFindings:  step.ScoreIndexTimeout(enumerate, &proto.Outcome{Set: new(proto.SetAnswer)}),
}

// enumerate asks an arm for a set: the edges or the findings of a tree.
func enumerate(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	return w.OnTree(ctx, a, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Enumerate(ctx, a) })
}
