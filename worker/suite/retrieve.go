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
	session, err := r.tools.Open(ctx, a, arm.Ground{})
	if errors.Is(err, arm.ErrIndexTimeout) {
		o := indexTimedOut(err)
		o.Retrieval = new(proto.Retrieval)
		return o, nil
	}
	if err != nil {
		return nil, err
	}
	defer session.Release()
	return session.Retrieve(ctx, a)
}
