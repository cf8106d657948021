// Package run has the steps that workers run for the question suites.
package run

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/judge"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepAnswer: answer,
	proto.StepAssess: assess,
}

// answer asks an arm a question whose answer is text.
func answer(ctx context.Context, w *step.Worker, a *attempt.Attempt) (o *proto.Outcome, err error) {
	if a.Job.Toolset.Arm.Agent == nil {
		o, err = w.OnCheckout(ctx, a, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Answer(ctx, a) })
	} else {
		o, err = w.WithRollout(ctx, agent.Task{Attempt: a}, func(rollout *agent.Rollout, environment arm.Environment) (*proto.Outcome, error) {
			return w.OnCheckout(ctx, a, environment, func(s *arm.Session) (*proto.Outcome, error) { return s.AnswerByAgent(ctx, a, rollout) })
		})
	}
	if errors.Is(err, arm.ErrIndexTimeout) {
		return step.IndexTimedOut(err), nil
	}
	return o, err
}

// assess has a model grade an answer by its task's rubric.
func assess(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	return judge.Assess(ctx, a, w.Agents.Gateway, w.Agents.Store)
}
