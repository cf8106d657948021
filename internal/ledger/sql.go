package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// inTx runs fn in a transaction: the ledger's own if it has one, which an error then spoils.
func (s pools) inTx(ctx context.Context, fn func(pgx.Tx) error) error {
	if tx, ok := s.pool.(pgx.Tx); ok {
		return fn(tx)
	}
	return pgx.BeginFunc(ctx, s.pool, fn)
}

// querier is a pool or a transaction. The rows of a Query carry its error too, and pgx returns it when they are read.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// database is a [querier] that can write.
type database interface {
	querier
	jobsql.DBTX
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
	Begin(context.Context) (pgx.Tx, error)
}

// transitions are the statements that change a job's state.
var transitions = jobsql.New()

// queue adds a transition to a batch, and returns it for a caller that wants its rows.
func queue[P any](b *pgx.Batch, transition func(context.Context, jobsql.DBTX, P) error, params P) *pgx.QueuedQuery {
	_ = transition(context.Background(), batchWriter{batch: b}, params) // queueing cannot fail
	return b.QueuedQueries[b.Len()-1]
}

// jobsReturned sends a batch that ends with a transition, and returns the jobs which that returned, once they are committed.
func jobsReturned[P any](
	ctx context.Context, db database, b *pgx.Batch, transition func(context.Context, jobsql.DBTX, P) error, params P,
) (map[int64]bool, error) {
	jobs := map[int64]bool{}
	queue(b, transition, params).Query(func(rows pgx.Rows) error {
		var job int64
		_, err := pgx.ForEachRow(rows, []any{&job}, func() error { jobs[job] = true; return nil })
		return err
	})
	if err := db.SendBatch(ctx, b).Close(); err != nil {
		return nil, err
	}
	return jobs, nil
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
	rows, _ := db.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// values runs a query with one column.
func values[T any](ctx context.Context, db querier, sql string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// eachValue calls fn for each row of a query with one column.
func eachValue(ctx context.Context, db querier, fn func([]byte) error, sql string, args ...any) error {
	rows, _ := db.Query(ctx, sql, args...)
	var value []byte
	_, err := pgx.ForEachRow(rows, []any{&value}, func() error { return fn(value) })
	return err
}

// eachMessage is [eachValue] for a column of encoded messages.
func eachMessage[M any, P proto.Message[M]](ctx context.Context, db querier, fn func(P), sql string, args ...any) error {
	return eachValue(ctx, db, func(data []byte) error {
		m, err := proto.Decode[M, P](data)
		if err == nil {
			fn(m)
		}
		return err
	}, sql, args...)
}

// message runs a query for one encoded message.
func message[M any, P proto.Message[M]](ctx context.Context, db querier, sql string, args ...any) (P, error) {
	var data []byte
	if err := db.QueryRow(ctx, sql, args...).Scan(&data); err != nil {
		return nil, err
	}
	return proto.Decode[M, P](data)
}

// column collects one value from each element, for the array parameters of a statement.
func column[E, V any](elements []E, value func(E) V) []V {
	collected := make([]V, len(elements))
	for i, e := range elements {
		collected[i] = value(e)
	}
	return collected
}

// nonNil keeps an empty slice from being sent as NULL.
func nonNil[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}
