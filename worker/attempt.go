package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.uber.org/zap"
	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/mask"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/soundness"
)

// The reasons that the worker itself gives.
const (
	reasonError       = "error"
	reasonInterrupted = "interrupted"
)

const (
	// freeFaults is how many of a job's first attempts may be unsound without using up its attempts.
	// There is a bound because the subject may be the cause, as one that fills the disk is.
	freeFaults = 10
	// diskRest gives the worker time to tell the ledger that it takes no jobs.
	diskRest = 3 * time.Second
)

// unsound is what becomes of a job whose attempt the machine disturbed, whatever that attempt came to.
func unsound(job *proto.Job, fault *soundness.Fault, own error) error {
	free := job.Fence <= freeFaults || attempt.Classify(own, "").HandBack
	f := &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: fault.Reason, Err: fault, HandBack: free}
	if fault.Reason == soundness.ReasonDiskFull {
		f.Wait = diskRest
	}
	return f
}

// attempt runs a job and says how it ended.
func (w *Worker) attempt(ctx context.Context, job *proto.Job) *proto.Completion {
	a, began := attempt.New(job), time.Now()
	watched, watch := w.Monitor.Begin(ctx)
	outcome, err := w.runSafely(watched, a)
	// A rollout keeps its own time, without the worker's stops.
	timed := (outcome.GetTimedOut() || outcome.GetLatencyMs() > 0) && outcome.GetRollout() == nil
	if fault := watch.End(timed); fault != nil {
		err = unsound(job, fault, err)
	}
	c := &proto.Completion{
		Run: job.Run, Job: job.Id, Fence: job.Fence, Worker: w.ID, ElapsedMs: time.Since(began).Milliseconds(), Outcome: outcome,
	}
	if err != nil {
		failure := attempt.Classify(err, reasonError)
		if ctx.Err() != nil { // whatever broke, the interruption may have broken it
			failure = &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: reasonInterrupted, Err: context.Cause(ctx), HandBack: true}
		}
		// The cause goes to scorecards, pages and the webhook.
		detail := mask.Of(job.Toolset.GetArm()).Text(failure.Error())
		c.Outcome = &proto.Outcome{Class: failure.Class, Reason: failure.Reason, Detail: proto.Text(detail)}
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
		if name == proto.ArtifactTranscript && job.Toolset.GetArm().GetAgent() != nil {
			c.Outcome.TranscriptFormat = job.Toolset.Arm.Kind
		}
	}
	return c
}

// checkVersion hands back a job that was planned for another version of its step, since the answer would be stored under a wrong key.
// The dispatcher sends no such job, but an upgrade may come between its choice and the claim.
func (w *Worker) checkVersion(job *proto.Job) error {
	own := w.Versions.Of(job.Step, job.Toolset.GetArm().GetKind())
	if own == job.StepVersion {
		return nil
	}
	err := fmt.Errorf("the job needs version %d of the step %s, and this worker has version %d", job.StepVersion, job.Step, own)
	return &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonStepVersion, Err: err, HandBack: true, Wait: w.Lease / 3}
}

// runSafely keeps a fault in one job from ending the worker, or from spoiling the commit of others.
func (w *Worker) runSafely(ctx context.Context, a *attempt.Attempt) (outcome *proto.Outcome, err error) {
	defer func() {
		if p := recover(); p != nil {
			a.Logf("%s", debug.Stack())
			err = fmt.Errorf("a bug in assay: %v", p)
		}
	}()
	if err := w.checkVersion(a.Job); err != nil {
		return nil, err
	}
	outcome, err = w.Runner.Run(ctx, a)
	if err != nil {
		return nil, err
	}
	// These have columns of their own, which take only valid text.
	outcome.Reason, outcome.Detail, outcome.Digest = proto.Text(outcome.Reason), proto.Text(outcome.Detail), proto.Text(outcome.Digest)
	if b := outcome.Blocks; b != nil {
		b.Reason, b.Detail = proto.Text(b.Reason), proto.Text(b.Detail)
	}
	if outcome.Class == proto.Class_CLASS_UNSPECIFIED {
		return nil, errors.New("a bug in assay: the outcome has no class")
	}
	if _, err := protobuf.Marshal(outcome); err != nil {
		return nil, fmt.Errorf("a bug in assay: the outcome cannot be stored (%w)", err)
	}
	return outcome, nil
}
