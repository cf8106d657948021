package suite

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/judge"
)

// answer asks an arm a question whose answer is text.
func (r *Runner) answer(ctx context.Context, a *attempt.Attempt) (o *proto.Outcome, err error) {
	if a.Job.Toolset.Arm.Agent == nil {
		o, err = r.onGround(ctx, a, arm.Ground{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Answer(ctx, a) })
	} else {
		o, err = r.withRollout(ctx, agent.Task{Attempt: a}, func(rollout *agent.Rollout, ground arm.Ground) (*proto.Outcome, error) {
			return r.onGround(ctx, a, ground, func(s *arm.Session) (*proto.Outcome, error) { return s.AnswerByAgent(ctx, a, rollout) })
		})
	}
	if errors.Is(err, arm.ErrIndexTimeout) {
		return indexTimedOut(err), nil
	}
	return o, err
}

// assess has a model grade an answer by its task's rubric.
func (r *Runner) assess(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	return judge.Assess(ctx, a, r.agents.Gateway, r.agents.Store)
}
