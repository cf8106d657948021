// Package fleettest runs a dispatcher and workers inside a test, on real Postgres and NATS, and
// lets the test break them. Its own tests check Assay's promises about jobs.
package fleettest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest"

	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/worker"
)

// Pool is the pool of a fleet's runs and workers.
const Pool = ""

// dispatcherLease is short, so that lost tickets are soon replaced. Workers keep the default lease,
// which a slow machine does not outlast; [Worker.Vanish] ends one early.
const dispatcherLease = 600 * time.Millisecond

// Fleet is a database and a NATS server. All that is started on it stops with the test.
type Fleet struct {
	Ledger               *ledger.Ledger
	Queue                *queue.Queue
	DatabaseURL, NATSURL string

	t   testing.TB
	log *zap.Logger
}

// New returns a fleet without a dispatcher or workers. The package's TestMain must be [testenv.Main].
func New(t testing.TB) *Fleet {
	t.Helper()
	f := &Fleet{DatabaseURL: testenv.MigratedURL(t), NATSURL: ListenNATS(t), t: t, log: zaptest.NewLogger(t, zaptest.Level(zap.WarnLevel))}
	f.Ledger = testenv.OpenLedger(t, f.DatabaseURL)
	var err error
	f.Queue, err = queue.Connect(t.Context(), f.NATSURL)
	testenv.Check(t, err)
	t.Cleanup(f.Queue.Close)
	return f
}

// ListenNATS starts a JetStream server on a free loopback port and returns its URL.
func ListenNATS(t testing.TB) string {
	t.Helper()
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir(),
	})
	testenv.Check(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	testenv.Eventually(t, "NATS listens", func() bool { return s.ReadyForConnections(time.Second) })
	return s.ClientURL()
}

// JetStream connects to a NATS server, for a test that inspects or wipes the stream.
func JetStream(t testing.TB, url string) jetstream.JetStream {
	t.Helper()
	conn, err := nats.Connect(url)
	testenv.Check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	testenv.Check(t, err)
	return js
}

// start runs fn until the test ends or the returned function is called, which waits for it.
func (f *Fleet) start(fn func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() { fn(ctx) })
	stop = func() { cancel(); done.Wait() }
	f.t.Cleanup(stop)
	return stop
}

// Dispatch starts a dispatcher, which works whenever it can win the lead.
func (f *Fleet) Dispatch(patience time.Duration) (stop func()) {
	d := &orchestrator.Dispatcher{Ledger: f.Ledger, Queue: f.Queue, Log: f.log, Pool: Pool, Lease: dispatcherLease, Patience: patience}
	lead, err := f.Ledger.TryLead(f.t.Context(), Pool)
	testenv.Check(f.t, err)
	return f.start(func(ctx context.Context) { d.Serve(ctx, lead) })
}

// Worker is a running worker, with a link of its own to Postgres.
type Worker struct {
	*worker.Worker
	Link *Link
	// Stop returns once the worker has stopped in good order.
	Stop func()

	fleet *Fleet
}

// Work starts a worker. What the configuration leaves empty is filled in, with one slot and a new home.
// A test that names its own Ledger has no Link.
func (f *Fleet) Work(c worker.Config) *Worker {
	f.t.Helper()
	w := &Worker{fleet: f}
	if c.Ledger == nil {
		w.Link = NewLink(f.t, f.DatabaseURL)
		c.Ledger = testenv.OpenLedger(f.t, w.Link.URL)
	}
	if c.Home == "" {
		c.Home = testenv.TempDir(f.t)
	}
	c.Queue, c.Log, c.Pool, c.Slots = f.Queue, f.log, Pool, max(c.Slots, 1)
	var err error
	w.Worker, err = worker.Register(f.t.Context(), c)
	testenv.Check(f.t, err)
	w.Stop = f.start(w.Run)
	return w
}

// Vanish cuts the worker off and ends its lease, and returns once a dispatcher has taken its jobs back.
// To the ledger that is a killed worker. Restoring its link makes it a stale one.
func (w *Worker) Vanish() {
	f := w.fleet
	f.t.Helper()
	w.Link.Cut()
	testenv.Eventually(f.t, "the worker's jobs are taken back", func() bool {
		// Repeated, because a renewal may have been under way.
		testenv.Exec(f.t, f.DatabaseURL, `UPDATE workers SET lease_until = now() - interval '1 second' WHERE id = $1`, w.ID)
		loads, err := f.Ledger.Loads(f.t.Context(), Pool)
		testenv.Check(f.t, err)
		return !slices.ContainsFunc(loads, func(l ledger.Load) bool { return l.Worker == w.ID })
	})
}
