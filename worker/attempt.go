package worker

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"go.uber.org/zap"
	protobuf "google.golang.org/protobuf/proto"

	"assay/proto"
	"assay/worker/attempt"
)

// The reasons that the worker itself gives.
const (
	reasonError       = "error"
	reasonInterrupted = "interrupted"
)

// attempt runs a job and says how it ended.
func (w *Worker) attempt(ctx context.Context, job *proto.Job) *proto.Completion {
	a, began := attempt.New(job), time.Now()
	outcome, err := w.runSafely(ctx, a)
	if outcome.GetTimedOut() && w.pulse.stoppedSince(began, w.Lease) { // that would be scored against the subject
		err = &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: reasonInterrupted, Err: errFrozen, HandBack: true}
	}
	c := &proto.Completion{Run: job.Run, Job: job.Id, Fence: job.Fence, Worker: w.ID, ElapsedMs: time.Since(began).Milliseconds(), Outcome: outcome}
	if err != nil {
		failure := attempt.Classify(err, reasonError)
		if ctx.Err() != nil { // whatever broke, the interruption may have broken it
			failure = &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: reasonInterrupted, Err: context.Cause(ctx), HandBack: true}
		}
		c.Outcome = &proto.Outcome{Class: failure.Class, Reason: failure.Reason, Detail: proto.Text(failure.Error())}
		c.HandedBack, c.WaitMs = failure.HandBack, failure.Wait.Milliseconds()
		if failure.Pause {
			c.Pause = &proto.Skip{Reason: failure.Reason, Detail: c.Outcome.Detail}
		}
		w.Log.Info("attempt ended without an answer", zap.String("run", job.Run), zap.Int64("job", job.Id), zap.Int32("attempt", job.Fence),
			zap.String("reason", failure.Reason), zap.String("detail", c.Outcome.Detail))
	}
	c.Spend = a.Spend()
	for name, data := range a.Artifacts() {
		if c.Outcome.Artifacts == nil {
			c.Outcome.Artifacts = map[string]string{}
		}
		c.Outcome.Artifacts[name], c.Blobs = proto.BlobID(data), append(c.Blobs, data)
	}
	return c
}

// runSafely keeps a fault in one job from ending the worker, or from spoiling the commit of others.
func (w *Worker) runSafely(ctx context.Context, a *attempt.Attempt) (outcome *proto.Outcome, err error) {
	defer func() {
		if p := recover(); p != nil {
			a.Logf("%s", debug.Stack())
			err = fmt.Errorf("a bug in assay: %v", p)
		}
	}()
	if outcome, err = w.Runner.Run(ctx, a); err != nil {
		return nil, err
	}
	// These have columns of their own, and one that Postgres refuses would hold up every later outcome.
	outcome.Reason, outcome.Detail, outcome.Digest = proto.Text(outcome.Reason), proto.Text(outcome.Detail), proto.Text(outcome.Digest)
	if b := outcome.Blocks; b != nil {
		b.Reason, b.Detail = proto.Text(b.Reason), proto.Text(b.Detail)
	}
	if _, err := protobuf.Marshal(outcome); err != nil || outcome.Class == proto.Class_CLASS_UNSPECIFIED {
		return nil, fmt.Errorf("a bug in assay: the outcome has no class or cannot be stored (%w)", err)
	}
	return outcome, nil
}
