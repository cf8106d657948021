package run

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"assay/proto"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/oracle"
	"assay/worker/step"
	"assay/worker/workspace"
)

// edit asks an arm for the edit that a task describes.
func edit(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	o, err := askForEdit(ctx, w, a)
	patch := a.Artifacts()[proto.ArtifactPatch]
	if err != nil || utf8.Valid(patch) {
		return o, err
	}
	// An export needs the task's files to write such a patch as JSON, and only a worker has those.
	switch portable, err := w.Workspaces.PortablePatch(ctx, a.Job.Task, patch); {
	case errors.As(err, new(*workspace.EditError)):
		a.Logf("the patch is kept only as it is: %v", err)
	case err != nil:
		return nil, err
	default:
		a.Keep(proto.ArtifactPortablePatch, portable)
	}
	return o, nil
}

func askForEdit(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	scored := &proto.Outcome{Class: proto.Class_CLASS_SCORED}
	switch a.Job.Toolset.Arm.Kind {
	case proto.KindNoop:
		return withPatch(a, scored, new(workspace.Patch), nil)
	case proto.KindGold:
		patch, err := w.Workspaces.RealPatch(ctx, a.Job.Task)
		return withPatch(a, scored, patch, err)
	case proto.KindPredictions:
		return predicted(ctx, w, a, scored)
	}
	sdk, err := w.SDK(a)
	if err != nil {
		return nil, err
	}
	needed, err := oracle.ProjectsAtBase(ctx, sdk)
	if err != nil {
		return nil, err
	}
	ask := editByCommand
	if a.Job.Toolset.Arm.Agent != nil {
		ask = editByAgent
	}
	o, err := ask(ctx, w, a, needed)
	if errors.Is(err, arm.ErrIndexTimeout) {
		return withPatch(a, arm.IndexTimedOut(scored, err), new(workspace.Patch), nil)
	}
	return o, err
}

// predicted answers with a patch made elsewhere. A task without one is failed: were it skipped, leaving out
// the hard ones would raise the score.
func predicted(ctx context.Context, w *step.Worker, a *attempt.Attempt, o *proto.Outcome) (*proto.Outcome, error) {
	text, found, err := w.Tools.Prediction(ctx, a.Job)
	if err != nil {
		return nil, err
	} else if !found {
		o, err = withPatch(a, o, nil, &workspace.EditError{Reason: "the arm has no prediction for this task"})
		o.Reason = proto.ReasonNoPrediction
		return o, err
	}
	a.Keep("prediction", []byte(text))
	patch, err := w.Workspaces.ForeignPatch(ctx, a.Job.Task, text)
	return withPatch(a, o, patch, err)
}

func editByCommand(ctx context.Context, w *step.Worker, a *attempt.Attempt, needed []string) (*proto.Outcome, error) {
	return w.OnRestored(ctx, a, needed, arm.Environment{}, func(s *arm.Session) (*proto.Outcome, error) { return runCommand(ctx, w, a, s) })
}

// runCommand lets the subject work in its session, and captures what it changed.
func runCommand(ctx context.Context, w *step.Worker, a *attempt.Attempt, s *arm.Session) (*proto.Outcome, error) {
	task := a.Job.Task
	baseline, err := w.Workspaces.Baseline(ctx, task.Repo, task.Commit, s.Dir().Work())
	if err != nil {
		return nil, err
	}
	reply, err := s.Ask(ctx, a, query(a.Job))
	err = errors.Join(err, s.Stop())
	if err != nil {
		return nil, err
	}
	patch, err := baseline.Capture(ctx)
	return withPatch(a, s.Outcome(reply), patch, err)
}

// query is the task as every arm is told it.
func query(job *proto.Job) string {
	names := job.Needs[proto.StepVerify].GetVerification().GetMissingNames()
	if !job.Settings.GetHintNames() || len(names) == 0 {
		return job.Task.Query
	}
	return job.Task.Query + "\n\nThe tests use these names, which do not exist yet: " + strings.Join(names, "; ")
}

// withPatch completes an edit's outcome. An edit that cannot be kept is scored without a patch, and fails its grading.
func withPatch(a *attempt.Attempt, o *proto.Outcome, patch *workspace.Patch, err error) (*proto.Outcome, error) {
	if bad := new(workspace.EditError); errors.As(err, &bad) {
		o.Edit, o.Reason, o.Detail, o.Digest = new(proto.Edit), proto.FailurePatch, bad.Reason, proto.Hash(bad.Reason)
		return o, nil
	} else if err != nil {
		return nil, err
	}
	a.Keep(proto.ArtifactPatch, patch.Diff)
	o.Edit, o.Digest = &proto.Edit{Files: patch.Files, LeftOut: patch.LeftOut}, proto.BlobID(patch.Diff)
	return o, nil
}

// editByAgent is the edit of an arm that a model drives.
func editByAgent(ctx context.Context, w *step.Worker, a *attempt.Attempt, needed []string) (*proto.Outcome, error) {
	return w.WithRollout(ctx, agent.Task{Attempt: a, Edits: true, Projects: needed},
		func(rollout *agent.Rollout, environment arm.Environment) (*proto.Outcome, error) {
			return w.OnRestored(ctx, a, needed, environment, func(s *arm.Session) (*proto.Outcome, error) {
				o, result, err := s.Drive(ctx, a, rollout, query(a.Job))
				if err != nil {
					return nil, err
				}
				return withPatch(a, o, result.Patch, result.BadEdit)
			})
		})
}
