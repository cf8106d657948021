// Package ledger is Assay's record: runs, jobs, attempts, outcomes and blobs in Postgres.
// All SQL lives here. Each transition of a job is guarded by its state or its fence, and all
// times are Postgres's.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"assay/internal/ledger/jobsql"
	"assay/migrations"
)

// ErrNotFound is wrapped by the errors for a run, job or blob that does not exist.
var ErrNotFound = errors.New("not found")

// Ledger is a pool of connections to one database. It is safe for concurrent use.
type Ledger struct {
	pool *pgxpool.Pool
	// turns are the connections that hold a lock while their caller uses others, which they must not use up.
	turns *pgxpool.Pool
	// reserved are those of [Ledger.Reserved], and leases those that renew leases.
	reserved, leases *pgxpool.Pool
}

// Reserved returns the ledger on connections that no reader uses, for dispatching, claiming and recording jobs.
func (l *Ledger) Reserved() *Ledger {
	reserved := *l
	reserved.pool = l.reserved
	return &reserved
}

// Open connects and brings the schema up to date.
func Open(ctx context.Context, url string) (*Ledger, error) {
	cfg, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	cfg.MaxConns = max(cfg.MaxConns, 8)
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	// Planner: the tables grow a thousandfold within a run, faster than their statistics follow, and every query has an index made
	// for it. A sequential scan would be planned for a table that has since grown. A bitmap scan never marks dead index entries,
	// so it would revisit each job that has left a state. JIT takes longer to compile a query than these take to run.
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off`)
		return err
	}
	// A pool opens no connection before it is needed, so one that is never used costs nothing.
	l := new(Ledger)
	for _, pool := range []**pgxpool.Pool{&l.pool, &l.turns, &l.reserved, &l.leases} {
		if *pool, err = pgxpool.NewWithConfig(ctx, cfg.Copy()); err != nil {
			return nil, fmt.Errorf("connect to Postgres: %w", err)
		}
	}
	if err := migrate(ctx, l.pool); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if err := pool.Ping(ctx); err != nil {
		return fmt.Errorf("connect to Postgres: %w", err)
	}
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithSessionLocker(locker))
	if err != nil {
		return fmt.Errorf("load the migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema %d and this assay knows only %d: upgrade assay", current, known)
	}
	return nil
}

// Close waits for the queries in flight and disconnects.
func (l *Ledger) Close() {
	l.turns.Close()
	l.pool.Close()
	l.reserved.Close()
	l.leases.Close()
}

// Ping reports whether Postgres answers.
func (l *Ledger) Ping(ctx context.Context) error { return l.pool.Ping(ctx) }

func (l *Ledger) inTx(ctx context.Context, fn func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, l.pool, fn)
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// transitions are the statements that change a job's state.
var transitions = jobsql.New()

// queue adds a transition to a batch, and returns it for a caller that wants its rows.
func queue[P any](b *pgx.Batch, transition func(context.Context, jobsql.DBTX, P) error, params P) *pgx.QueuedQuery {
	_ = transition(context.Background(), batchWriter{batch: b}, params) // queueing cannot fail
	return b.QueuedQueries[b.Len()-1]
}

// batchWriter queues the statement that it is asked to execute.
type batchWriter struct {
	jobsql.DBTX
	batch *pgx.Batch
}

func (w batchWriter) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	w.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

// list runs a query and reads each row into the fields of a T, by position.
func list[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// column collects one value from each element, for the array parameters of a statement.
func column[E, V any](elements []E, value func(E) V) []V {
	values := make([]V, len(elements))
	for i, e := range elements {
		values[i] = value(e)
	}
	return values
}

// nonNil keeps an empty slice from being sent as NULL.
func nonNil[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}
