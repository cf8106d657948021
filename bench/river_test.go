package bench

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"assay/internal/testenv"
)

type riverJob struct{ N int }

func (riverJob) Kind() string { return "bench" }

// riverQueue is River with the settings of its own benchmark: a 2 ms cooldown and a 20 ms poll.
type riverQueue struct {
	t         testing.TB
	client    *river.Client[pgx.Tx]
	completed <-chan *river.Event
}

func newRiver(t testing.TB, do func()) *riverQueue {
	config, err := pgxpool.ParseConfig(durableDatabase(t))
	testenv.Check(t, err)
	config.MaxConns = slots
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	testenv.Check(t, err)
	t.Cleanup(pool.Close)
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: quiet})
	testenv.Check(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	testenv.Check(t, err)

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[riverJob]) error { do(); return nil }))
	q := &riverQueue{t: t}
	q.client, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		FetchCooldown: 2 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond, Logger: quiet,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: slots}}, Workers: workers,
	})
	testenv.Check(t, err)
	q.completed, _ = q.client.SubscribeConfig(&river.SubscribeConfig{
		ChanSize: noOpJobs, Kinds: []river.EventKind{river.EventKindJobCompleted},
	})
	testenv.Check(t, q.client.Start(t.Context()))
	t.Cleanup(func() { testenv.Check(t, q.client.Stop(context.Background())) })
	return q
}

// run inserts jobs, 5,000 at a time, and waits until all are recorded as complete.
func (q *riverQueue) run(jobs int) {
	params := make([]river.InsertManyParams, jobs)
	for n := range params {
		params[n].Args = riverJob{n}
	}
	for batch := range slices.Chunk(params, 5000) {
		_, err := q.client.InsertMany(q.t.Context(), batch)
		testenv.Check(q.t, err)
	}
	for range jobs {
		<-q.completed
	}
}
