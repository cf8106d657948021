package worker

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/proto"
)

// renewals is how often a lease is renewed within its length, which is also how soon a cancel is noticed.
const renewals = 15

func (w *Worker) keepLease(ctx context.Context) {
	for failing := false; pause(ctx, w.Lease/renewals); {
		err := w.renew(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn("renewing the lease failed; trying again", zap.Error(err))
		}
		failing = err != nil
	}
}

func (w *Worker) registration() ledger.Worker {
	w.mu.Lock()
	me, running := ledger.Worker{ID: w.ID, Pool: w.Pool, Host: w.host, Slots: w.Slots, Repos: slices.Clone(w.repos)}, len(w.held)
	w.mu.Unlock()
	if w.JobMemory > 0 {
		me.Slots = min(w.Slots, readMemory(os.DirFS("/")).slots(w.JobMemory, running))
	}
	switch {
	case w.stopping.Load():
		me.Resting = "it is stopping"
	case !w.Queue.Connected():
		me.Resting = "it cannot reach NATS"
	case w.Resting != nil:
		me.Resting = w.Resting()
	}
	return me
}

// renew extends the lease, and interrupts the attempts that are no longer wanted.
func (w *Worker) renew(ctx context.Context) error {
	w.mu.Lock()
	before := maps.Clone(w.held) // a job claimed after this may be missing from the ledger's answer
	w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, w.Lease/2)
	defer cancel()
	holds, err := w.Ledger.Renew(ctx, w.registration(), w.Lease)
	if err != nil {
		return err
	}
	for _, hold := range holds {
		if h := before[hold.Job]; h != nil && h.fence == hold.Fence {
			delete(before, hold.Job)
			if h.delivery.Extend(); hold.RunState == ledger.RunCancelled {
				h.cancel(ErrCancelled)
			}
		} else if h == nil {
			w.adopt(hold.Job)
		}
	}
	for _, h := range before {
		h.cancel(ErrFenced)
	}
	return nil
}

// adopt claims again a job that the ledger counts as running here and that is not. A claim that was
// given up on may reach the ledger late, and under a live lease nobody else would take the job back.
// If the job has only just been claimed, this ticket is dropped as any other repeat is.
func (w *Worker) adopt(job int64) {
	select {
	case w.deliveries <- queue.Delivery{Job: job}:
	default:
	}
}

// probeLife is how long a probe is believed.
const probeLife = 5 * time.Minute

// keepProbing looks for the toolsets of new runs.
func (w *Worker) keepProbing(ctx context.Context) {
	wake, stop, err := w.Queue.Signals(queue.Workers, w.Pool)
	if err == nil { // else the poll does it
		defer stop()
	}
	for {
		toolsets, err := w.Ledger.Unprobed(ctx, w.registration(), probeLife)
		if err == nil {
			_, err = w.Offer(ctx, toolsets)
		}
		if err != nil && ctx.Err() == nil {
			w.Log.Debug("probing failed; trying again", zap.Error(err))
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(time.Second):
		}
	}
}

// Offer probes toolsets and tells the ledger. It returns the probes by their toolsets' digests.
// A worker does this by itself for active runs; a command calls it to know before it submits one.
func (w *Worker) Offer(ctx context.Context, toolsets []*proto.Toolset) (map[string]*proto.Probe, error) {
	probes := make([]*proto.Probe, len(toolsets))
	var group errgroup.Group
	group.SetLimit(max(w.Slots, 4))
	for i, t := range toolsets {
		group.Go(func() error {
			if probes[i] = w.Runner.Probe(ctx, t); ctx.Err() != nil {
				return context.Cause(ctx)
			}
			defer w.Queue.Signal(queue.Orchestrators, w.Pool)
			return w.Ledger.AddProbe(ctx, w.ID, t.Digest(), probes[i])
		})
	}
	err := group.Wait()
	byDigest := make(map[string]*proto.Probe, len(toolsets))
	for i, t := range toolsets {
		byDigest[t.Digest()] = probes[i]
	}
	return byDigest, err
}
