package suite

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
)

// enumerate asks an arm for a set: the edges or the findings of a tree.
func (r *Runner) enumerate(ctx context.Context, a *attempt.Attempt) (o *proto.Outcome, err error) {
	ask := func(s *arm.Session) (*proto.Outcome, error) { return s.Enumerate(ctx, a) }
	if a.Job.Toolset.Dotnet {
		o, err = r.onRestored(ctx, a, nil, arm.Ground{}, ask)
	} else {
		o, err = r.onGround(ctx, a, arm.Ground{}, ask)
	}
	if errors.Is(err, arm.ErrIndexTimeout) {
		o, err = indexTimedOut(err), nil
		o.Set = new(proto.SetAnswer)
	}
	return o, err
}
