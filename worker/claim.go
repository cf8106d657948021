package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"assay/internal/queue"
	"assay/proto"
)

// claim starts jobs as slots come free, until ctx ends. Whatever has arrived is claimed in one statement.
func (w *Worker) claim(ctx context.Context, deliveries <-chan queue.Delivery, attempts *sync.WaitGroup) {
	slots := make(chan struct{}, w.Slots)
	for {
		batch := map[int64]queue.Delivery{}
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		select {
		case d := <-deliveries:
			w.addTicket(batch, d, slots)
		case <-ctx.Done():
			return
		}
		for full := time.After(linger); len(deliveries) > 0 && len(batch) < cap(slots) && takeSlot(slots, full); {
			w.addTicket(batch, <-deliveries, slots)
		}
		for _, job := range w.claimAll(ctx, slices.Collect(maps.Keys(batch))) {
			jobCtx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
			w.mu.Lock()
			w.claimed[job.Id] = &claimedJob{job.Fence, batch[job.Id], cancel}
			w.noteRepo(job.Task.Repo.GetName())
			w.mu.Unlock()
			delete(batch, job.Id)
			attempts.Go(func() {
				defer cancel(nil)
				w.completions <- w.attempt(jobCtx, job)
				<-slots
			})
		}
		for _, refused := range batch {
			refused.Ack()
			<-slots
		}
	}
}

// linger is how long a claim waits for the slots of further tickets. A worker has more tickets than free slots only if its jobs are quick.
const linger = 500 * time.Microsecond

func takeSlot(slots chan<- struct{}, late <-chan time.Time) bool {
	select {
	case slots <- struct{}{}:
		return true
	case <-late:
		return false
	}
}

// knownRepos is how many repositories a worker tells the orchestrator of.
const knownRepos = 100

// noteRepo needs mu.
func (w *Worker) noteRepo(name string) {
	w.repos = append(slices.DeleteFunc(w.repos, func(known string) bool { return known == name }), name)
	w.repos = w.repos[max(0, len(w.repos)-knownRepos):]
}

// addTicket adds a ticket, for which a slot is taken, to the batch, unless its job is here already.
// If that ticket was for the job's next attempt, the orchestrator publishes another.
func (w *Worker) addTicket(batch map[int64]queue.Delivery, d queue.Delivery, slots <-chan struct{}) {
	w.mu.Lock()
	_, running := w.claimed[d.Job]
	w.mu.Unlock()
	if _, twice := batch[d.Job]; running || twice {
		d.Ack()
		<-slots
		return
	}
	batch[d.Job] = d
}

// claimAll tries until the ledger answers: a claim may have been committed although its answer was lost.
func (w *Worker) claimAll(ctx context.Context, ids []int64) (jobs []*proto.Job) {
	if len(ids) == 0 {
		return nil
	}
	_ = w.retrying("claiming jobs").Do(ctx, func() (err error) { // it gives up only when the worker stops
		// A stop does not cut a claim short, so that what it starts is handed back with its attempt kept.
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Lease)
		defer cancel()
		jobs, err = w.jobs.Claim(limited, w.ID, ids)
		return err
	})
	return jobs
}
