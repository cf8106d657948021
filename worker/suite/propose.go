package suite

import (
	"context"

	"assay/proto"
	"assay/worker/attempt"
)

const proposalTokens = 4000

// propose keeps the model's reply as it is. Whatever it says, it is paid for, so it is scored and never asked again.
func (r *Runner) propose(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	reply, err := r.agents.Gateway.Complete(ctx, a, a.Job.Toolset.Arm.Agent.GetModel(), a.Job.Task.Query, proposalTokens)
	if err != nil {
		return nil, err
	}
	a.Keep("output", []byte(reply))
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED}, nil
}
