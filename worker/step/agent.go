package step

import (
	"context"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
)

// WithRollout begins or continues the attempt's rollout, and calls fn with what its environment must have.
func (w *Worker) WithRollout(
	ctx context.Context, task agent.Task, fn func(*agent.Rollout, arm.Environment) (*proto.Outcome, error),
) (*proto.Outcome, error) {
	task.Workspaces = w.Workspaces
	rollout, err := w.Agents.Begin(ctx, task)
	if err != nil {
		return nil, err
	}
	defer rollout.Close()
	return fn(rollout, arm.Environment{Ready: rollout.Ready, Private: rollout.Mounts()})
}
