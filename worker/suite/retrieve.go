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
	on := r.onSearched
	if a.Job.Settings.GetReview() {
		on = r.onTree
	}
	return on(ctx, a, arm.Ground{}, func(s *arm.Session) (*proto.Outcome, error) { return s.Retrieve(ctx, a) })
}

// onSearched is [Runner.onTree], but loses the job unless the tree's solution restores, or each of its projects if it has none.
// A tool answers on a tree without packages too, and that score would pass for one on a restored tree.
func (r *Runner) onSearched(ctx context.Context, a *attempt.Attempt, ground arm.Ground, fn sessionWork) (*proto.Outcome, error) {
	if !a.Job.Toolset.Dotnet {
		return r.onGround(ctx, a, ground, fn)
	}
	sdk, err := r.sdk(a)
	if err != nil {
		return nil, err
	}
	tree, err := sdk.Tree(ctx, a.Job.Task.Commit)
	if err != nil {
		return nil, err
	}
	if solution := tree.Solution(a.Job.Task.Repo.Recipe); solution != "" {
		return r.onRestored(ctx, a, []string{solution}, ground, fn)
	}
	var projects []string
	for _, file := range tree.Files {
		if proto.HasExtension(file.Path, []string{".csproj"}) {
			projects = append(projects, file.Path)
		}
	}
	return r.onRestored(ctx, a, projects, ground, fn)
}
