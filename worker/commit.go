package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/retry"
	"assay/proto"
)

// writeTimeout bounds one call to the ledger, so that a dead connection is replaced.
const writeTimeout = time.Minute

// gather is how long a completion waits for others while the worker has plenty of jobs in hand.
const gather = 10 * time.Millisecond

// committer writes a worker's completions to the ledger.
type committer struct {
	*Worker
	pending []*proto.Completion
	// spooled are those of pending that are on disk.
	spooled  map[*proto.Completion]bool
	spooling retry.Streak
}

// commit writes completions until the channel closes, each time all that finished during the last
// write. While the ledger is out of reach they wait on disk; if the worker stops meanwhile, they stay there.
func (w *Worker) commit(ctx context.Context) {
	m := committer{Worker: w, spooled: map[*proto.Completion]bool{}}
	m.spooling = retry.Streak{What: "keeping outcomes on disk", Say: retry.Warn(w.Log)}
	for c := range w.completions {
		m.pending = append(m.pending, c)
		if len(w.deliveries) > 2*w.Slots { // its jobs are so quick that their commits would cost more than they do
			retry.Sleep(ctx, gather)
		}
		_ = w.retrying("recording outcomes").Do(ctx, func() error { return m.flush(ctx) }) // it gives up only when the worker stops
	}
	for _, c := range m.pending {
		if !m.spooled[c] {
			w.Log.Error("neither the ledger nor the disk took an outcome, so its job will run again", zap.Int64("job", c.Job))
		}
	}
}

// flush records what is pending or waiting, and keeps on disk what it could not.
func (m *committer) flush(ctx context.Context) error {
	for len(m.completions) > 0 {
		m.pending = append(m.pending, <-m.completions)
	}
	batch := slices.Clone(m.pending)
	err := m.write(ctx, func(ctx context.Context) error { return m.jobs.Complete(ctx, batch) })
	if err == nil {
		m.acknowledge(batch...)
	} else if !ledger.Outage(err) {
		err = m.flushEach(ctx, batch)
	}
	if err != nil {
		m.keep()
	}
	return err
}

// flushEach is for a batch that the ledger refused, so that only the completion at fault is delayed.
func (m *committer) flushEach(ctx context.Context, batch []*proto.Completion) (failures error) {
	for _, c := range batch {
		err := m.write(ctx, func(ctx context.Context) error { return m.recordAlone(ctx, c) })
		if err == nil {
			m.acknowledge(c)
			continue
		}
		failures = errors.Join(failures, fmt.Errorf("job %d: %w", c.Job, err))
		if ledger.Outage(err) {
			break
		}
	}
	return failures
}

// recordAlone records one completion. If the ledger refuses it, it is set aside on disk, and the attempt is recorded as lost.
func (w *Worker) recordAlone(ctx context.Context, c *proto.Completion) error {
	refusal := w.jobs.Complete(ctx, []*proto.Completion{c})
	if !ledger.Refused(refusal) {
		return refusal
	}
	lost := &proto.Completion{Run: c.Run, Job: c.Job, Fence: c.Fence, Worker: c.Worker, ElapsedMs: c.ElapsedMs, Spend: c.Spend}
	lost.Outcome = &proto.Outcome{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonUnrecordable, Detail: proto.Text(refusal.Error())}
	err := w.jobs.Complete(ctx, []*proto.Completion{lost})
	if ledger.Refused(err) {
		lost.Spend = nil // it may be what is refused
		err = w.jobs.Complete(ctx, []*proto.Completion{lost})
	}
	if err != nil {
		return err
	}
	aside := w.spool.path(c) + refusedSuffix
	w.Log.Error("the ledger refuses an outcome, so its attempt is lost", zap.Int64("job", c.Job), zap.String("file", aside),
		zap.Error(errors.Join(refusal, w.spool.write(aside, c))))
	return nil
}

// write calls the ledger, and keeps what is pending on disk if that takes long: a network that drops
// packets gives no error for a minute, in which the worker may be killed. A stop shortens that minute.
func (m *committer) write(ctx context.Context, call func(context.Context) error) error {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		retry.Sleep(limited, m.Lease/3)
		cancel()
	})()
	done := make(chan error, 1)
	go func() { done <- call(limited) }()
	select {
	case err := <-done:
		return err
	case <-time.After(m.Lease / renewals):
		m.keep()
		return <-done
	}
}

// keep spools the pending completions that are not on disk yet.
func (m *committer) keep() {
	var failure error
	for _, c := range m.pending {
		if m.spooled[c] {
			continue
		}
		if err := m.spool.write(m.spool.path(c), c); err != nil {
			failure = err
		} else {
			m.spooled[c] = true
		}
	}
	m.spooling.Note(failure)
}

// acknowledge forgets jobs whose completions are committed. Only now are their tickets acknowledged.
func (m *committer) acknowledge(committed ...*proto.Completion) {
	m.mu.Lock()
	for _, c := range committed {
		m.claimed[c.Job].delivery.Ack()
		delete(m.claimed, c.Job)
	}
	m.mu.Unlock()
	for _, c := range committed {
		if m.spooled[c] {
			_ = os.Remove(m.spool.path(c)) // replaying it would change nothing
			delete(m.spooled, c)
		}
	}
	m.pending = slices.DeleteFunc(m.pending, func(c *proto.Completion) bool { return slices.Contains(committed, c) })
	m.Queue.Signal(queue.Orchestrators, m.Pool)
}
