package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"sync"
	"testing"

	"go.uber.org/zap"

	"assay/internal/fleettest"
	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/testenv"
	"assay/orchestrator"
	"assay/orchestrator/api"
	"assay/proto"
	"assay/worker"
	"assay/worker/attempt"
)

// durableDatabase is a new database that flushes each commit, as the tests' do not.
func durableDatabase(t testing.TB) string {
	database := testenv.DatabaseURL(t)
	u, err := url.Parse(database)
	testenv.Check(t, err)
	testenv.Exec(t, database, "ALTER DATABASE "+u.Path[1:]+" RESET synchronous_commit")
	testenv.Exec(t, database, "CHECKPOINT")
	return database
}

// fleet is Assay's own dispatcher and workers, each with its own connections. Only the work of a job is replaced.
type fleet struct {
	t              testing.TB
	database, nats string
	ledger         *ledger.Ledger
	queue          *queue.Queue
	finished       chan string
}

func newFleet(t testing.TB) *fleet {
	f := &fleet{t: t, database: durableDatabase(t), nats: fleettest.ListenNATS(t), finished: make(chan string, 1)}
	f.ledger, f.queue = f.connect()
	return f
}

func (f *fleet) connect() (*ledger.Ledger, *queue.Queue) {
	q, err := queue.Connect(f.t.Context(), f.nats)
	testenv.Check(f.t, err)
	f.t.Cleanup(q.Close)
	return testenv.OpenLedger(f.t, f.database), q
}

func (f *fleet) start(fn func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() { fn(ctx) })
	f.t.Cleanup(func() { cancel(); done.Wait() })
}

func (f *fleet) dispatch() {
	lead, err := f.ledger.TryLead(f.t.Context(), "")
	testenv.Check(f.t, err)
	d := &orchestrator.Dispatcher{Ledger: f.ledger, Queue: f.queue, Log: zap.NewNop(), Finished: func(run string) { f.finished <- run }}
	f.start(func(ctx context.Context) { d.Serve(ctx, lead) })
}

// work is what a job does before it answers.
type work func(*proto.Job)

func (work) Probe(context.Context, *proto.Toolset) *proto.Probe {
	return &proto.Probe{Version: "1", Sandbox: "process"}
}

func (w work) Run(_ context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	w(a.Job)
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Retrieval: &proto.Retrieval{Paths: []string{"a.cs"}}}, nil
}

func (f *fleet) addWorker(slots int, w work) {
	l, q := f.connect()
	registered, err := worker.Register(f.t.Context(), worker.Config{
		Ledger: l, Queue: q, Runner: w, Log: zap.NewNop(), Home: f.t.TempDir(), Slots: slots,
	})
	testenv.Check(f.t, err)
	f.start(registered.Run)
}

// run submits a plan to the API, without HTTP, and waits until its run is done.
func (f *fleet) run(p *proto.Plan) string {
	_, err := api.Submit.Call(f.t.Context(), &api.Service{Ledger: f.ledger, Queue: f.queue, Log: zap.NewNop()},
		api.Submission{Key: rand.Text(), Plan: p})
	testenv.Check(f.t, err)
	return <-f.finished
}

// expectScored fails unless the run had so many jobs, and a worker scored them all.
func (f *fleet) expectScored(run string, jobs int) {
	counts, err := f.ledger.Counts(f.t.Context(), run)
	testenv.Check(f.t, err)
	if tally := ledger.TallyOf(counts); tally.Planned != jobs || tally.Scored != jobs || tally.Reused > 0 {
		f.t.Fatalf("want %d jobs scored, got %+v", jobs, counts)
	}
}

// planOf has one job for each of its tasks. Its arm has no version, so no run reuses another's outcomes.
func planOf(tasks int) *proto.Plan {
	suite := &proto.Suite{
		Name: "localize", Suite: "localize", Rollouts: 1,
		Arms: []*proto.Arm{{Name: "none", Kind: proto.KindCommand, Run: &proto.Command{Argv: []string{"true"}}}},
	}
	repo := &proto.Repo{Name: "repo"}
	for n := range tasks {
		suite.Tasks = append(suite.Tasks, &proto.Task{Id: fmt.Sprint(n), Query: fmt.Sprint(n), Repo: repo})
	}
	return &proto.Plan{Name: "bench", Attempts: 3, Suites: []*proto.Suite{suite}}
}
