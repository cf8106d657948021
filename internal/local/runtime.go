// Package local runs Assay on one machine. It starts and closes the servers, workers and dispatchers that a command needs,
// and has the rules for runs that pay for a model.
package local

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"assay/internal/embedded"
	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/queue"
	"assay/internal/queue/inprocess"
)

// Runtime starts each part when it is asked for, and owns it until Close.
type Runtime struct {
	Env Env
	Say func(string)
	Log *zap.Logger
	// DatabaseURL is set once the ledger is open.
	DatabaseURL string

	ledger  *ledger.Ledger
	closers []func()
	// postgres ends, with the cause, if the embedded server has died and cannot be restarted. It is nil without one.
	postgres context.Context
}

// Child returns a runtime that shares the open ledger, and closes only what it starts itself.
func (r *Runtime) Child() *Runtime {
	child := *r
	child.closers = nil
	return &child
}

// OnClose adds to what Close does.
func (r *Runtime) OnClose(fn func()) { r.closers = append(r.closers, fn) }

// Close stops all that was started, in reverse order.
func (r *Runtime) Close() {
	for _, fn := range slices.Backward(r.closers) {
		fn()
	}
	r.closers, r.ledger = nil, nil
}

// spawn runs a task until ctx ends, the runtime closes or stop is called. Stopping waits for it.
func (r *Runtime) spawn(ctx context.Context, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() { defer close(done); task(ctx) }()
	stop = func() { cancel(); <-done }
	r.OnClose(stop)
	return stop
}

// Ledger connects to ASSAY_DATABASE_URL, or else to the embedded Postgres.
func (r *Runtime) Ledger(ctx context.Context) (l *ledger.Ledger, err error) {
	if r.ledger != nil {
		return r.ledger, r.PostgresErr()
	}
	url, hint := r.Env.DatabaseURL, "\nCheck ASSAY_DATABASE_URL, or unset it to use the embedded server."
	if url == "" {
		url, err = r.startPostgres(ctx)
		if err != nil {
			return nil, err
		}
		hint = ""
	}
	l, err = ledger.Open(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, hint)
	}
	r.OnClose(l.Close)
	r.ledger, r.DatabaseURL = l, url
	return l, nil
}

// restartLimit is how long the embedded Postgres may fail to restart before the command ends.
const restartLimit = 5 * time.Minute

// startPostgres starts the embedded server, and restarts it whenever it dies.
func (r *Runtime) startPostgres(ctx context.Context) (url string, err error) {
	if r.Env.Remote() {
		return "", fault.Inputf("this command needs direct access to the database; set ASSAY_DATABASE_URL, or unset ASSAY_SERVER")
	}
	home, err := r.Env.Home()
	if err != nil {
		return "", err
	}
	postgres, err := embedded.StartPostgres(ctx, home, r.Say)
	if err != nil {
		return "", err
	}
	r.OnClose(func() {
		if err := postgres.Close(); err != nil {
			r.Say("assay: " + err.Error())
		}
	})
	var fail context.CancelCauseFunc
	r.postgres, fail = context.WithCancelCause(context.Background())
	r.spawn(context.Background(), func(ctx context.Context) {
		if err := postgres.Keep(ctx, restartLimit, r.Say); err != nil {
			fail(err)
		}
	})
	return postgres.URL, nil
}

// PostgresErr returns why the embedded server could not be restarted, or nil.
func (r *Runtime) PostgresErr() error {
	return context.Cause(cmp.Or(r.postgres, context.Background()))
}

// WhilePostgresRuns returns a context that also ends when the embedded server cannot be restarted.
func (r *Runtime) WhilePostgresRuns(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	if r.postgres != nil {
		context.AfterFunc(r.postgres, cancel)
	}
	return ctx, cancel
}

// queue connects to ASSAY_NATS_URL, or else to a server in this process.
func (r *Runtime) queue(ctx context.Context) (*queue.Queue, error) {
	if r.Env.NATSURL != "" {
		q, err := queue.Connect(ctx, r.Env.NATSURL)
		if err != nil {
			return nil, fmt.Errorf("%w\nCheck ASSAY_NATS_URL, or unset it to use the embedded server", err)
		}
		r.OnClose(q.Close)
		return q, nil
	}
	home, err := r.Env.Home()
	if err != nil {
		return nil, err
	}
	server, err := inprocess.Start(home)
	if err != nil {
		return nil, err
	}
	r.OnClose(server.Close)
	q, err := server.Connect(ctx)
	if err == nil {
		r.OnClose(q.Close)
	}
	return q, err
}
