package step

import (
	"cmp"
	"context"
	"errors"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/oracle"
	"assay/worker/sandbox"
)

// SDK returns the .NET SDK in the sandbox of an attempt.
func (w *Worker) SDK(a *attempt.Attempt) (*dotnet.SDK, error) {
	sb, err := w.Tools.Sandbox(a.Job.Probe.Sandbox)
	sdk := w.Dotnet
	sdk.Attempt, sdk.Sandbox = a, sb
	sdk.Language = cmp.Or(a.Job.Needs[proto.StepVerify].GetVerification().GetLanguage(), a.Job.Task.GetProposal().GetLanguage())
	return &sdk, err
}

// WithSDK makes a step of what needs the .NET SDK and no arm.
func WithSDK(run func(context.Context, *dotnet.SDK) (*proto.Outcome, error)) Func {
	return func(ctx context.Context, w *Worker, a *attempt.Attempt) (*proto.Outcome, error) {
		sdk, err := w.SDK(a)
		if err != nil {
			return nil, err
		}
		return run(ctx, sdk)
	}
}

// SessionWork is what a step does with an arm that is ready.
type SessionWork func(*arm.Session) (*proto.Outcome, error)

// OnRestored calls fn with the arm's session on the task's commit, whose needed projects are restored.
// Nothing of the real change is there. The restore is added to the environment given.
func (w *Worker) OnRestored(
	ctx context.Context, a *attempt.Attempt, needed []string, environment arm.Environment, fn SessionWork,
) (*proto.Outcome, error) {
	sdk, err := w.SDK(a)
	if err != nil {
		return nil, err
	}
	tree, err := sdk.Tree(ctx, a.Job.Task.Commit)
	if err != nil {
		return nil, err
	}
	packages, err := sdk.Restore(ctx, tree, needed)
	if err != nil {
		return nil, attempt.Classify(err, oracle.ReasonRestore)
	}
	defer packages.Release()
	environment.Key, environment.Mounts, environment.Env = packages.Key, []sandbox.Mount{packages.Mount()}, packages.Env
	environment.Surround, environment.Prepare = dotnet.Surround, packages.Prepare
	return w.OnCheckout(ctx, a, environment, fn)
}

// OnCheckout calls fn with the arm's session on the task's commit.
func (w *Worker) OnCheckout(ctx context.Context, a *attempt.Attempt, environment arm.Environment, fn SessionWork) (*proto.Outcome, error) {
	session, err := w.Tools.Open(ctx, a, environment)
	if err != nil {
		return nil, err
	}
	defer session.Release()
	return fn(session)
}

// ScoreIndexTimeout makes a step score a job whose arm did not build its index in time, with a copy of empty as its answer.
func ScoreIndexTimeout(run Func, empty *proto.Outcome) Func {
	return func(ctx context.Context, w *Worker, a *attempt.Attempt) (*proto.Outcome, error) {
		o, err := run(ctx, w, a)
		if errors.Is(err, arm.ErrIndexTimeout) {
			return arm.IndexTimedOut(proto.Clone(empty), err), nil
		}
		return o, err
	}
}

// OnTree calls fn with the arm's session on the task's tree, restored if the job builds.
func (w *Worker) OnTree(ctx context.Context, a *attempt.Attempt, environment arm.Environment, fn SessionWork) (*proto.Outcome, error) {
	if a.Job.Toolset.Dotnet {
		return w.OnRestored(ctx, a, nil, environment, fn)
	}
	return w.OnCheckout(ctx, a, environment, fn)
}
