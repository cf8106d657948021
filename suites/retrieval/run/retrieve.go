// Package run has the steps that workers run for the retrieval suites.
package run

import (
	"context"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepRetrieve: step.ScoreIndexTimeout(retrieve, &proto.Outcome{Retrieval: new(proto.Retrieval)}),
}

// retrieve asks an arm for the files that a title needs.
func retrieve(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	if a.Job.Toolset.Arm.Agent != nil {
		return retrieveByAgent(ctx, w, a)
	}
	ask := func(s *arm.Session) (*proto.Outcome, error) { return s.Retrieve(ctx, a) }
	if a.Job.Settings.GetReview() {
		return w.OnTree(ctx, a, arm.Environment{}, ask)
	}
	return onSearched(ctx, w, a, arm.Environment{}, ask)
}

// onSearched is [step.Worker.OnTree], but loses the job unless the tree's solution restores, or each of its projects if it has none.
// A tool answers on a tree without packages too, and that score would pass for one on a restored tree.
func onSearched(
	ctx context.Context, w *step.Worker, a *attempt.Attempt, environment arm.Environment, fn step.SessionWork,
) (*proto.Outcome, error) {
	if !a.Job.Toolset.Dotnet {
		return w.OnCheckout(ctx, a, environment, fn)
	}
	sdk, err := w.SDK(a)
	if err != nil {
		return nil, err
	}
	tree, err := sdk.Tree(ctx, a.Job.Task.Commit)
	if err != nil {
		return nil, err
	}
	if solution := tree.Solution(a.Job.Task.Repo.Recipe); solution != "" {
		return w.OnRestored(ctx, a, []string{solution}, environment, fn)
	}
	var projects []string
	for _, file := range tree.Files {
		if proto.HasExtension(file.Path, []string{".csproj"}) {
			projects = append(projects, file.Path)
		}
	}
	return w.OnRestored(ctx, a, projects, environment, fn)
}

// retrieveByAgent is the search of an arm that a model drives.
func retrieveByAgent(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	return w.WithRollout(ctx, agent.Task{Attempt: a}, func(rollout *agent.Rollout, environment arm.Environment) (*proto.Outcome, error) {
		return onSearched(ctx, w, a, environment, func(s *arm.Session) (*proto.Outcome, error) {
			o, result, err := s.Drive(ctx, a, rollout, a.Job.Task.Query)
			if err == nil {
				o.Retrieval, err = s.Gathered(ctx, a.Job, result.Transcript)
			}
			return o, err
		})
	})
}
