// Package run has the steps that workers run for the measure suites.
package run

import (
	"context"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/meter"
	"assay/worker/sandbox"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepMeasure: measure,
	proto.StepReduce:  step.ScoreIndexTimeout(reduce, new(proto.Outcome)),
	proto.StepSurface: surface,
}

// measure times an arm's cold index and its warm operations.
func measure(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	m, err := meter.Open(ctx, w.Workspaces.Cache)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	environment := arm.Environment{Unindexed: true, Private: []sandbox.Mount{m.Mount()}}
	return w.OnTree(ctx, a, environment, func(s *arm.Session) (*proto.Outcome, error) { return s.Time(ctx, a, m) })
}
