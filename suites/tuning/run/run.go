// Package run has the steps that workers run for the suite of `assay tune`.
package run

import (
	"context"

	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/gateway"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepPropose: propose,
}

// propose keeps the model's reply as it is. Whatever it says, it is paid for, so it is scored and never asked again.
func propose(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	model := a.Job.Toolset.Arm.Agent.GetModel()
	proxy, err := w.Agents.Gateway.Open(ctx, gateway.Terms{Attempt: a, Models: []string{model}})
	if err != nil {
		return nil, err
	}
	defer proxy.Close()
	reply, err := proxy.Ask(ctx, gateway.Question{Model: model, Prompt: a.Job.Task.Query, MaxTokens: gateway.ReplyTokens})
	if err != nil {
		return nil, err
	}
	a.Keep(proto.ArtifactOutput, []byte(reply.Text))
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED}, nil
}
