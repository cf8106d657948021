// Package ledger is Assay's record: runs, jobs, attempts, outcomes and blobs in Postgres.
// All SQL lives here. The transitions of a job are in jobsql/transitions.sql, each guarded by
// its state or its fence. All times are Postgres's.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"assay/migrations"
)

// ErrNotFound is wrapped by the errors for a run, job or blob that does not exist.
var ErrNotFound = errors.New("not found")

// Ledger is the connections to one database, and the stores that use them. Code that needs one store takes only that.
// It is safe for concurrent use.
type Ledger struct {
	pools
	JobStore
	ToolsetStore
	WorkerStore
	RunStore
	Reader
	SpendStore
	CheckpointStore
	BlobStore
	EventStore
	ScheduleStore
	BaselineStore
	ScoreCache
	ArchiveStore
	Collector
}

type pools struct {
	// pool is where statements go: shared, reserved, or the transaction of [RunStore.Once].
	pool   database
	shared *pgxpool.Pool
	// turns are the connections that keep a lock while their caller uses others, which they must not use up.
	turns *pgxpool.Pool
	// reserved are those of [Ledger.Reserved], and leases those that renew leases.
	reserved, leases *pgxpool.Pool
}

func newLedger(p pools) *Ledger {
	return &Ledger{
		p, JobStore{p}, ToolsetStore{p}, WorkerStore{p}, RunStore{p}, Reader{p}, SpendStore{p}, CheckpointStore{p}, BlobStore{p},
		EventStore{p}, ScheduleStore{p}, BaselineStore{p}, ScoreCache{p}, ArchiveStore{p}, Collector{p},
	}
}

// Reserved returns the ledger on connections that no reader uses, for dispatching, claiming and recording jobs.
func (l *Ledger) Reserved() *Ledger {
	p := l.pools
	p.pool = p.reserved
	return newLedger(p)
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
	// Only the shared pool plans a statement anew for its parameters: a job's own statements take longer to plan than to run.
	var p pools // a pool opens no connection before it is needed, so one that is never used costs nothing
	for _, pool := range []**pgxpool.Pool{&p.shared, &p.turns, &p.reserved, &p.leases} {
		own, settings := cfg.Copy(), `SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off`
		if pool != &p.shared {
			settings += `; SET plan_cache_mode = force_generic_plan`
		}
		own.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, settings)
			return err
		}
		*pool, err = pgxpool.NewWithConfig(ctx, own)
		if err != nil {
			return nil, fmt.Errorf("connect to Postgres: %w", err)
		}
	}
	p.pool = p.shared
	l := newLedger(p)
	if err := migrate(ctx, l.shared); err != nil {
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
	l.shared.Close()
	l.reserved.Close()
	l.leases.Close()
}

// Ping reports whether Postgres answers.
func (l *Ledger) Ping(ctx context.Context) error {
	_, err := l.pool.Exec(ctx, `-- ping`)
	return err
}

// Now is the time by Postgres's clock, on which all orchestrators agree.
func (l *Ledger) Now(ctx context.Context) (now time.Time, err error) {
	err = l.pool.QueryRow(ctx, `SELECT now()`).Scan(&now)
	return now, err
}
