package suite

import (
	"context"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
)

// withRollout begins or continues the attempt's rollout, and calls fn with what its ground must have.
func (r *Runner) withRollout(ctx context.Context, task agent.Task, fn func(*agent.Rollout, arm.Ground) (*proto.Outcome, error)) (*proto.Outcome, error) {
	task.Workspaces = r.workspaces
	rollout, err := r.agents.Begin(ctx, task)
	if err != nil {
		return nil, err
	}
	defer rollout.Close()
	return fn(rollout, arm.Ground{Ready: rollout.Ready, Private: rollout.Mounts()})
}

// editByAgent is the edit of a claude arm.
func (r *Runner) editByAgent(ctx context.Context, a *attempt.Attempt, needed []string) (*proto.Outcome, error) {
	return r.withRollout(ctx, agent.Task{Attempt: a, Edits: true, Projects: needed}, func(rollout *agent.Rollout, ground arm.Ground) (*proto.Outcome, error) {
		return r.onRestored(ctx, a, needed, ground, func(s *arm.Session) (*proto.Outcome, error) {
			o, result, err := s.Drive(ctx, a, rollout, query(a.Job))
			if err != nil {
				return nil, err
			}
			return withPatch(a, o, result.Patch, result.BadEdit)
		})
	})
}

// retrieveByAgent is the search of a claude arm.
func (r *Runner) retrieveByAgent(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	return r.withRollout(ctx, agent.Task{Attempt: a}, func(rollout *agent.Rollout, ground arm.Ground) (*proto.Outcome, error) {
		return r.onSearched(ctx, a, ground, func(s *arm.Session) (*proto.Outcome, error) {
			o, result, err := s.Drive(ctx, a, rollout, a.Job.Task.Query)
			if err == nil {
				o.Retrieval, err = s.Gathered(ctx, a.Job, result.Transcript)
			}
			return o, err
		})
	})
}
