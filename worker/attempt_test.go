package worker

import (
	"context"
	"strings"
	"testing"

	"assay/proto"
	"assay/worker/attempt"
)

// fixedRunner answers every job with its outcome.
type fixedRunner struct {
	Runner
	outcome *proto.Outcome
}

func (r fixedRunner) Run(context.Context, *attempt.Attempt) (*proto.Outcome, error) {
	return r.outcome, nil
}

func TestAnInvalidOutcomeIsRefusedWithItsCause(t *testing.T) {
	for want, outcome := range map[string]*proto.Outcome{
		"has no class":  {},
		"invalid UTF-8": {Class: proto.Class_CLASS_SCORED, Answer: "\xff"},
	} {
		w := &Worker{Config: Config{Runner: fixedRunner{outcome: outcome}, Versions: proto.OwnVersions}}
		job := &proto.Job{Step: proto.StepAnswer, StepVersion: proto.OwnVersions.Of(proto.StepAnswer, "")}
		_, err := w.runSafely(t.Context(), attempt.New(job))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "%!") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
