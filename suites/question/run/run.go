// Package run has the steps that workers run for the question suites.
package run

import (
	"context"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/judge"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepAnswer: step.ScoreIndexTimeout(answer, new(proto.Outcome)),
	proto.StepAssess: assess,
}

// answer asks an arm a question whose answer is text.
func answer(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	if a.Job.Toolset.Arm.Agent == nil {
		return w.OnCheckout(ctx, a, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Answer(ctx, a) })
	}
	return w.WithRollout(ctx, agent.Task{Attempt: a}, func(rollout *agent.Rollout, environment arm.Environment) (*proto.Outcome, error) {
		return w.OnCheckout(ctx, a, environment, func(s *arm.Session) (*proto.Outcome, error) { return s.AnswerByAgent(ctx, a, rollout) })
	})
}

// assess has a model grade an answer by its task's rubric.
func assess(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	return judge.Assess(ctx, a, w.Agents.Gateway, w.Agents.Store)
}
