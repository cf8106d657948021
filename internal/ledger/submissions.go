package ledger

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"assay/internal/fault"
	"assay/proto"
)

// Once calls submit, unless a submission with this key and identity has led to a run. It returns the run, and
// whether that is older than the submission. Submissions of one identity take turns.
func (l *Ledger) Once(ctx context.Context, pool, identity, key string, submit func() (string, error)) (run string, continued bool, err error) {
	conn, err := l.turns.Acquire(ctx)
	if err != nil {
		return "", false, err
	}
	defer func() {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
			_ = conn.Conn().Close(context.WithoutCancel(ctx)) // which frees the lock too
		}
		conn.Release()
	}()
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended(current_schema() || ':submit:' || $1, 0))`, identity); err != nil {
		return "", false, err
	}
	// The key is stored first. If the orchestrator dies before it has noted the run, that is the one which began since.
	err = conn.QueryRow(ctx, `
		INSERT INTO submissions AS s (key, identity) VALUES ($1, $2) ON CONFLICT (key, identity) DO UPDATE SET run = coalesce(s.run,
			(SELECT id FROM runs WHERE pool = $3 AND identity = $2 AND resumed_at >= s.at ORDER BY resumed_at LIMIT 1))
		RETURNING coalesce(run, '')`, key, identity, pool).Scan(&run)
	if err == nil && run == "" {
		run, err = submit()
	}
	if err == nil {
		err = conn.QueryRow(ctx, `UPDATE submissions SET run = $3 WHERE key = $1 AND identity = $2
			RETURNING at > (SELECT created_at FROM runs WHERE id = $3)`, key, identity, run).Scan(&continued)
	}
	return run, continued, err
}

// RequireBlobs refuses addresses that nothing is stored under, and keeps the others from being collected for now.
func (l *Ledger) RequireBlobs(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if _, err := l.pool.Exec(ctx, touchBlob, proto.Text(id)); err != nil {
			return err
		}
	}
	missing, err := list[struct{ ID string }](ctx, l.pool, `
		SELECT wanted FROM unnest($1::text[]) wanted WHERE NOT EXISTS (SELECT FROM blobs WHERE id = wanted) LIMIT 1`, column(ids, proto.Text))
	if len(missing) > 0 {
		return fault.Inputf("blob %.64q is not stored; upload it first", missing[0].ID)
	}
	return err
}

// IsLed reports whether a dispatcher serves a pool, and so will see jobs that are put in line.
func (l *Ledger) IsLed(ctx context.Context, pool string) (bool, error) {
	lead, err := l.TryLead(ctx, pool)
	if lead != nil {
		lead.Release()
	}
	return lead == nil && err == nil, err
}

// Unreachable reports whether [Open] failed in a way that passes when Postgres comes up. A wrong password does not.
func Unreachable(err error) bool {
	if refusal := new(pgconn.PgError); errors.As(err, &refusal) {
		return strings.HasPrefix(refusal.Code, "57P") || refusal.Code == "53300" // starting, stopping, or full
	}
	return errors.As(err, new(*pgconn.ConnectError))
}

// Sound reports whether the run has the shape that [Ledger.Import] and a report rely on.
func (f Finished) Sound() bool {
	if !runID.MatchString(f.ID) || f.Plan == nil || slices.Contains(f.Plan.Suites, nil) || len(f.Tasks) != len(f.Outcomes) {
		return false
	}
	for n, t := range f.Tasks {
		if t.N != n || t.Task == nil || t.Stored != 0 || t.Suite < 0 || t.Suite >= len(f.Plan.Suites) ||
			len(t.Jobs) != len(f.Outcomes[n]) || slices.Contains(f.Outcomes[n], nil) {
			return false
		}
	}
	return true
}
