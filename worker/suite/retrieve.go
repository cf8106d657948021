package suite

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
)

// retrieve asks an arm for the files that a title needs.
func (r *Runner) retrieve(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	ask := r.retrieveByTool
	if a.Job.Toolset.Arm.Agent != nil {
		ask = r.retrieveByAgent
	}
	o, err := ask(ctx, a)
	if errors.Is(err, arm.ErrIndexTimeout) {
		o = indexTimedOut(err)
		o.Retrieval = new(proto.Retrieval)
		return o, nil
	}
	return o, err
}

func (r *Runner) retrieveByTool(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	return r.onTree(ctx, a, arm.Ground{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Retrieve(ctx, a) })
}
