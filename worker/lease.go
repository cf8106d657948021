package worker

import (
	"context"
	"maps"
	"os"
	"slices"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/retry"
)

// renewals is how often a lease is renewed within its length, which is also how soon a cancel is noticed.
const renewals = 15

func (w *Worker) keepLease(ctx context.Context) {
	retry.Streak{What: "renewing the lease", Say: retry.Warn(w.Log)}.Poll(ctx, w.Lease/renewals, func() error { return w.renew(ctx) })
}

func (w *Worker) registration() ledger.Worker {
	w.mu.Lock()
	me := ledger.Worker{ID: w.ID, Pool: w.Pool, Host: w.host, Slots: w.Slots, Repos: slices.Clone(w.repos), Versions: w.Versions}
	running := len(w.claimed)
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
	before := maps.Clone(w.claimed) // a job claimed after this may be missing from the ledger's answer
	w.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, w.Lease/2)
	defer cancel()
	own, err := w.workers.Renew(ctx, w.registration(), w.Lease)
	if err != nil {
		return err
	}
	for _, job := range own {
		if h := before[job.Job]; h != nil && h.fence == job.Fence {
			delete(before, job.Job)
			h.delivery.Extend()
			if job.RunState == ledger.RunCancelled {
				h.cancel(ErrCancelled)
			}
		} else if h == nil {
			w.adopt(job.Job)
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
