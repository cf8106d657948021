// Package worker takes jobs from the queue, claims them in the ledger, runs them and records their outcomes.
package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/retry"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/soundness"
)

// Runner does the work of jobs.
type Runner interface {
	// Probe says whether this machine can run a toolset, and with which version.
	Probe(context.Context, *proto.Toolset) *proto.Probe
	// Run runs an attempt. It returns soon after ctx ends.
	Run(context.Context, *attempt.Attempt) (*proto.Outcome, error)
}

// Config is what a worker is made of.
type Config struct {
	Ledger *ledger.Ledger
	Queue  *queue.Queue
	Runner Runner
	Log    *zap.Logger
	// Home is where outcomes wait while the ledger is out of reach.
	Home  string
	Pool  string
	Slots int
	// Lease is how long its jobs stay its own without a renewal; [ledger.DefaultLease] if zero.
	Lease time.Duration
	// Resting, if set, returns why the worker should take no jobs for now, or "".
	Resting func() string
	// Monitor decides which attempts are sound. If nil, it is one that watches no disk.
	Monitor *soundness.Monitor
	// JobMemory, if set, is the bytes that a job is expected to take. The worker offers only the slots that its memory covers.
	JobMemory int64
	// Versions are those of the runner's steps; [proto.OwnVersions] if nil.
	Versions proto.Versions
}

// Why an attempt is interrupted. A runner finds them in [context.Cause].
var (
	ErrStopping  = errors.New("the worker is stopping")
	ErrCancelled = errors.New("the run was cancelled")
	ErrFenced    = errors.New("the worker's lease ran out, and the job was taken back")
)

// backlog is room for all the jobs that the dispatcher lets a worker have beyond its slots.
const backlog = 4096

// Worker is a registered worker.
type Worker struct {
	Config
	ID string

	jobs        ledger.JobStore
	workers     ledger.WorkerStore
	host        string
	spool       spool
	deliveries  chan queue.Delivery
	completions chan *proto.Completion
	stopping    atomic.Bool

	mu sync.Mutex
	// claimed are the jobs from their claim until their completion is in the ledger.
	claimed map[int64]*claimedJob
	// repos are those of its latest jobs, the latest last.
	repos []string
}

type claimedJob struct {
	fence    int32
	delivery queue.Delivery
	cancel   context.CancelCauseFunc
}

// Register adds a worker to its pool, after recording any outcomes that an earlier one left on disk.
func Register(ctx context.Context, c Config) (*Worker, error) {
	c.Lease, c.Monitor = cmp.Or(c.Lease, ledger.DefaultLease), cmp.Or(c.Monitor, new(soundness.Monitor))
	c.Ledger = c.Ledger.Reserved()
	if c.Versions == nil {
		c.Versions = proto.OwnVersions
	}
	w := &Worker{
		Config: c, ID: "w-" + strings.ToLower(rand.Text()[:10]), spool: spool(filepath.Join(c.Home, "spool")),
		jobs: c.Ledger.JobStore, workers: c.Ledger.WorkerStore,
		deliveries: make(chan queue.Delivery, backlog), completions: make(chan *proto.Completion, backlog),
		claimed: map[int64]*claimedJob{},
	}
	w.host, _ = os.Hostname()
	w.Log = c.Log.With(zap.String("worker", w.ID))
	if err := w.replay(ctx); err != nil {
		return nil, err
	}
	return w, w.renew(ctx)
}

// Run works until ctx ends. It then stops in stages: it takes no more jobs, interrupts those that
// run, records how they ended, and only then gives up its lease.
func (w *Worker) Run(ctx context.Context) {
	lasting, stopLasting := context.WithCancel(context.WithoutCancel(ctx))
	var leasing, intake, attempts, committing sync.WaitGroup
	defer context.AfterFunc(ctx, func() { w.stopping.Store(true) })()
	leasing.Go(func() { w.Monitor.Run(lasting) })
	leasing.Go(func() { w.keepLease(lasting) })
	committing.Go(func() { w.commit(ctx) })
	intake.Go(func() { w.keepProbing(ctx) })
	intake.Go(func() { w.Queue.Receive(ctx, w.ID, 2*w.Lease, w.deliveries, retry.Warn(w.Log)) })
	w.claim(ctx, w.deliveries, &attempts)

	w.mu.Lock()
	for _, job := range w.claimed {
		job.cancel(ErrStopping)
	}
	w.mu.Unlock()
	intake.Wait()
	attempts.Wait()
	close(w.completions)
	committing.Wait()
	stopLasting()
	leasing.Wait()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Lease/3)
	defer cancel()
	if err := w.workers.Leave(leaving, w.ID); err != nil {
		w.Log.Warn("could not leave the ledger; the lease will run out instead", zap.Error(err))
	}
	w.Queue.Signal(queue.Orchestrators, w.Pool)
}

// retrying is how the worker repeats a call to the ledger, for as long as that fails.
func (w *Worker) retrying(what string) retry.Policy {
	return retry.Policy{What: what, Say: retry.Warn(w.Log), First: 250 * time.Millisecond, Longest: time.Second}
}
