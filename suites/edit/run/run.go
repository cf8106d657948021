// Package run has the steps that workers run for the edit suites.
package run

import (
	"context"
	"errors"

	"assay/proto"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/dotnet"
	"assay/worker/oracle"
	"assay/worker/step"
)

// Steps are by name.
var Steps = map[string]step.Func{
	proto.StepVerify: step.WithSDK(oracle.Verify),
	proto.StepEdit:   edit,
	proto.StepGrade:  step.WithSDK(oracle.Grade),
	proto.StepHealth: step.WithSDK(oracle.Health),
	proto.StepIndex:  step.ScoreIndexTimeout(index, new(proto.Outcome)),
}

// index builds an arm's index of a restored tree, and says how well the tool understood it.
func index(ctx context.Context, w *step.Worker, a *attempt.Attempt) (*proto.Outcome, error) {
	o, err := w.OnRestored(ctx, a, nil, arm.Environment{}, indexed)
	if errors.Is(err, dotnet.ErrNoRestore) {
		detail := "indexed without packages: " + err.Error()
		o, err = w.OnCheckout(ctx, a, arm.Environment{}, indexed)
		if err == nil {
			o.Detail, o.TimedOut = detail, true // so that a later run asks the feeds again
		}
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
