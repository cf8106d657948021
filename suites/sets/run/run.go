// Package run has the steps that workers run for the sets suites.
package run

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.SuiteSemantics: enumerate,
	proto.SuiteFindings:  enumerate,
}

// enumerate asks an arm for a set: the edges or the findings of a tree.
func enumerate(ctx context.Context, w *step.Worker, a *attempt.Attempt) (o *proto.Outcome, err error) {
	o, err = w.OnTree(ctx, a, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Enumerate(ctx, a) })
	if errors.Is(err, arm.ErrIndexTimeout) {
		o, err = step.IndexTimedOut(err), nil
		o.Set = new(proto.SetAnswer)
	}
	return o, err
}
