package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Lead is the right to dispatch a pool's runs. It lasts as long as its connection.
type Lead struct{ conn *pgx.Conn }

// TryLead returns the lead of a pool, or nil if another orchestrator has it.
func (l *Ledger) TryLead(ctx context.Context, pool string) (*Lead, error) {
	conn, err := pgx.ConnectConfig(ctx, l.shared.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	var got bool
	// The keepalives free the lock of a leader whose machine vanished, and the timeout that of a fleet's
	// leader which froze. It outlasts any round of a dispatcher, which checks its lead between two.
	err = conn.QueryRow(ctx, `
		SELECT pg_try_advisory_lock(hashtextextended(current_schema() || ':lead:' || $1, 0))
		FROM set_config('tcp_keepalives_idle', '5', false) a, set_config('tcp_keepalives_interval', '2', false) b,
		     set_config('tcp_keepalives_count', '3', false) c,
		     set_config('idle_session_timeout', CASE $1 WHEN '' THEN '150s' ELSE '0' END, false) d`, pool).Scan(&got)
	if err != nil || !got {
		_ = conn.Close(ctx)
		return nil, err
	}
	return &Lead{conn}, nil
}

// IsLed reports whether a dispatcher serves a pool, and so will see jobs that are put in line.
func (l *Ledger) IsLed(ctx context.Context, pool string) (bool, error) {
	lead, err := l.TryLead(ctx, pool)
	if lead != nil {
		lead.Release()
	}
	return lead == nil && err == nil, err
}

// Check fails once the lead is lost.
func (d *Lead) Check(ctx context.Context) error { return d.conn.Ping(ctx) }

// Release gives the lead up.
func (d *Lead) Release() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.conn.Close(ctx)
}
