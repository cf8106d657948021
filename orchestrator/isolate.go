package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/panics"
	"assay/internal/retry"
	"assay/proto"
)

// failuresToPause is how often in a row a step must fail for a run, over at least a third of a lease, before the run is paused.
const failuresToPause = 3

// runStep is one thing that the dispatcher does for one run.
type runStep struct{ run, doing string }

// failure is a step that has failed each time since some moment.
type failure struct {
	since  time.Time
	times  int
	streak retry.Streak
}

// isolate does one step for a run, and keeps its failure from the other runs. A panic or a lasting
// error pauses the run. It returns only an outage, which is no run's fault.
func (d *Dispatcher) isolate(ctx context.Context, run *activeRun, doing string, fn func() error) error {
	if run.failed {
		return nil
	}
	step, err := runStep{run.ID, doing}, panics.Catch(fn)
	f := d.failures[step]
	if err == nil {
		if f != nil {
			f.streak.Note(nil)
			delete(d.failures, step)
		}
		return nil
	}
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	// The round may have no time left.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ledger.DefaultLease/3)
	defer cancel()
	// A step that takes a whole round, while Postgres answers, is the run's own.
	if ledger.Outage(err) && (!timedOut || d.Ledger.Ping(ctx) != nil) {
		return err
	}
	log := d.Log.With(zap.String("run", run.ID))
	if f == nil {
		f = &failure{since: time.Now(), streak: retry.Streak{What: doing, Say: retry.Warn(log)}}
		d.failures[step] = f
	}
	run.failed = true
	f.times++
	if bug, ok := errors.AsType[*panics.Error](err); ok {
		log = log.With(zap.ByteString("stack", bug.Stack))
	} else if f.times < failuresToPause || time.Since(f.since) < d.Lease/3 {
		f.streak.Note(err)
		return nil
	}
	why := &proto.Skip{Reason: proto.ReasonDispatchFailed, Detail: fmt.Sprintf("%s failed: %v", doing, err)}
	if _, err := d.Ledger.Stop(ctx, run.ID, ledger.RunPaused, why); err != nil {
		f.streak.Note(fmt.Errorf("%s, and so did pausing the run: %w", why.Detail, err))
		return nil
	}
	log.Error("paused a run", zap.String("cause", why.Detail))
	delete(d.failures, step)
	if d.Finished != nil {
		d.Finished(run.ID)
	}
	return nil
}
