package suite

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

func (r *Runner) sdk(a *attempt.Attempt) (*dotnet.SDK, error) {
	sb, err := r.tools.Sandbox(a.Job.Probe.Sandbox)
	sdk := r.dotnet
	sdk.Attempt, sdk.Sandbox = a, sb
	sdk.Language = cmp.Or(a.Job.Needs[proto.StepVerify].GetVerification().GetLanguage(), a.Job.Task.GetProposal().GetLanguage())
	return &sdk, err
}

// withSDK makes a step of what needs the .NET SDK and no arm.
func withSDK(run func(context.Context, *dotnet.SDK) (*proto.Outcome, error)) step {
	return func(r *Runner, ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		sdk, err := r.sdk(a)
		if err != nil {
			return nil, err
		}
		return run(ctx, sdk)
	}
}

// sessionWork is what a step does with an arm that is ready.
type sessionWork func(*arm.Session) (*proto.Outcome, error)

// onRestored calls fn with the arm's session on the task's commit, whose needed projects are restored.
// Nothing of the real change is there. The restore is added to the ground given.
func (r *Runner) onRestored(ctx context.Context, a *attempt.Attempt, needed []string, ground arm.Ground, fn sessionWork) (*proto.Outcome, error) {
	sdk, err := r.sdk(a)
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
	ground.Key, ground.Mounts, ground.Env = packages.Key, []sandbox.Mount{packages.Mount()}, packages.Env
	ground.Surround, ground.Prepare = dotnet.Surround, packages.Prepare
	return r.onGround(ctx, a, ground, fn)
}

func (r *Runner) onGround(ctx context.Context, a *attempt.Attempt, ground arm.Ground, fn sessionWork) (*proto.Outcome, error) {
	session, err := r.tools.Open(ctx, a, ground)
	if err != nil {
		return nil, err
	}
	defer session.Release()
	return fn(session)
}

// index builds an arm's index of a restored tree, and says how well the tool understood it.
func (r *Runner) index(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	o, err := r.onRestored(ctx, a, nil, arm.Ground{}, indexed)
	if errors.Is(err, dotnet.ErrNoRestore) {
		detail := "indexed without packages: " + err.Error()
		if o, err = r.onGround(ctx, a, arm.Ground{}, indexed); err == nil {
			o.Detail, o.TimedOut = detail, true // so that a later run asks the feeds again
		}
	}
	if errors.Is(err, arm.ErrIndexTimeout) {
		return indexTimedOut(err), nil
	}
	return o, err
}

func indexed(s *arm.Session) (*proto.Outcome, error) {
	var reply arm.Reply
	if s.Index != nil {
		reply.Elapsed = s.Index.Elapsed
	}
	return s.Outcome(reply), nil
}

func indexTimedOut(err error) *proto.Outcome {
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Reason: proto.ReasonTimeout, Detail: err.Error(), TimedOut: true}
}
