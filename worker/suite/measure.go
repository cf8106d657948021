package suite

import (
	"context"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/meter"
	"assay/worker/sandbox"
)

// measure times an arm's cold index and its warm operations.
func (r *Runner) measure(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	m, err := meter.Open(ctx, r.workspaces.Cache)
	if err != nil {
		return nil, err
	}
	defer m.Release()
	ground := arm.Ground{Unindexed: true, Private: []sandbox.Mount{m.Mount()}}
	return r.onTree(ctx, a, ground, func(s *arm.Session) (*proto.Outcome, error) { return s.Time(ctx, a, m) })
}

// onTree calls fn with the arm's session on the task's tree, restored if the job builds.
func (r *Runner) onTree(ctx context.Context, a *attempt.Attempt, ground arm.Ground, fn sessionWork) (*proto.Outcome, error) {
	if a.Job.Toolset.Dotnet {
		return r.onRestored(ctx, a, nil, ground, fn)
	}
	return r.onGround(ctx, a, ground, fn)
}

// allTurns is more than any worker's jobs and probes at once.
const allTurns = 1 << 30

// turn waits until work may start, in the order of arrival, and returns what ends its turn.
// Timed work waits for all else to end, idle sessions too, and all else waits for it.
func (r *Runner) turn(ctx context.Context, alone bool) (end func(), err error) {
	turns := int64(1)
	if alone {
		turns = allTurns
	}
	if err := r.turns.Acquire(ctx, turns); err != nil {
		return nil, err
	}
	if alone {
		r.tools.Close()
	}
	return func() { r.turns.Release(turns) }, nil
}
