package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// ReasonWorkerDied is why a job is lost when too many workers died holding it.
const ReasonWorkerDied = "worker-died"

const (
	// aloneAfter is how many workers may die with a job before it gets one to itself, to see whether it is the cause.
	aloneAfter = "2"
	// maxDeaths is how many may die with it before it is stopped. The last must have run nothing else.
	maxDeaths = 4
)

// Lead is the right to dispatch a pool's runs. It lasts as long as its connection.
type Lead struct{ conn *pgx.Conn }

// TryLead returns the lead of a pool, or nil if another orchestrator has it.
func (l *Ledger) TryLead(ctx context.Context, pool string) (*Lead, error) {
	conn, err := pgx.ConnectConfig(ctx, l.pool.Config().ConnConfig)
	if err != nil {
		return nil, err
	}
	var got bool
	// The keepalives free the lock of a leader whose machine vanished, and the timeout that of a fleet's
	// leader which froze. It outlasts any pass of a dispatcher, which checks its lead between two.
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

// Check fails once the lead is lost.
func (d *Lead) Check(ctx context.Context) error { return d.conn.Ping(ctx) }

// Release gives the lead up.
func (d *Lead) Release() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.conn.Close(ctx)
}

// Candidate is a job that is ready to start.
type Candidate struct {
	ID      int64
	Toolset string
	Repo    string
	// LostOn are the workers that have lost an attempt at it.
	LostOn []string
	// Alone says that it must have a worker to itself.
	Alone bool
}

// Ready returns a run's first ready jobs among the toolsets, in the order planned, from a job on.
func (l *Ledger) Ready(ctx context.Context, run string, toolsets []string, from int64, limit int) ([]Candidate, error) {
	return list[Candidate](ctx, l.pool, `
		SELECT first.id, first.toolset, (SELECT repo FROM tasks t WHERE t.run = $1 AND t.n = first.task),
		       first.lost_on, first.deaths >= `+aloneAfter+` FROM (
			SELECT j.* FROM unnest($2::text[]) AS wanted, LATERAL (
				SELECT id, toolset, task, lost_on, deaths FROM jobs
				WHERE run = $1 AND state = 'ready' AND toolset = wanted AND id >= $4 AND at <= now()
				ORDER BY id LIMIT $3) j
			ORDER BY j.id LIMIT $3) first
		ORDER BY first.id`, run, toolsets, limit, from)
}

// Assignment addresses a job to a worker.
type Assignment struct {
	Job      int64
	Worker   string
	Dispatch int32
}

// Assign queues ready jobs for their workers, and returns those to publish, in order. One whose key has got an outcome
// while it stood in line goes back to be admitted, and so reuses that. One that another run is paying for waits.
func (l *Ledger) Assign(ctx context.Context, as []Assignment) (queued []Assignment, err error) {
	ids := column(as, func(a Assignment) int64 { return a.Job })
	var b pgx.Batch // one transaction, in which each statement sees what was committed before it
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ':assign paid jobs', 0))
		WHERE EXISTS (SELECT FROM jobs j WHERE j.id = ANY ($1::bigint[]) AND is_paid(j.scope))`, ids)
	params := jobsql.AssignJobsParams{IDs: ids, Workers: column(as, func(a Assignment) string { return a.Worker })}
	queue(&b, transitions.AssignJobs, params).Query(func(rows pgx.Rows) (err error) {
		queued, err = pgx.CollectRows(rows, pgx.RowToStructByName[Assignment])
		return err
	})
	err = l.pool.SendBatch(ctx, &b).Close()
	return queued, err
}

// Load is how many jobs of a run and toolset a worker has queued or running.
type Load struct {
	Worker, Run, Toolset string
	Jobs                 int
	// Alone says that one of them must have the worker to itself.
	Alone bool
}

// Loads returns what the workers of a pool hold.
func (l *Ledger) Loads(ctx context.Context, pool string) ([]Load, error) {
	return list[Load](ctx, l.pool, `
		SELECT w.id, j.run, j.toolset, count(*), max(j.deaths) >= `+aloneAfter+`
		FROM workers w JOIN jobs j ON j.worker = w.id AND j.state IN ('queued', 'running')
		WHERE w.pool = $1 GROUP BY 1, 2, 3`, pool)
}

// Requeue makes ready again the jobs that were published this long ago and never claimed:
// the stream was wiped, the publish failed, or the worker is busy or gone.
func (l *Ledger) Requeue(ctx context.Context, pool string, after time.Duration) error {
	return transitions.RequeueJobs(ctx, l.pool, jobsql.RequeueJobsParams{Pool: pool, After: after})
}

// Reclaim takes back the jobs of the pool's workers whose leases have run out, and returns how many.
// It does nothing for one lease after Postgres starts, since no worker could renew while it was down.
func (l *Ledger) Reclaim(ctx context.Context, pool string, lease time.Duration) (int, error) {
	return l.reclaim(ctx, jobsql.ReclaimJobsParams{Pool: &pool, ExpiredOnly: true, Lease: lease})
}

// Evict takes back the jobs of all the pool's workers at once. It is for a command that has just won
// the lead of its own pool, whose earlier workers ended with the command that led it before.
func (l *Ledger) Evict(ctx context.Context, pool string) (int, error) {
	return l.reclaim(ctx, jobsql.ReclaimJobsParams{Pool: &pool})
}

func (l *Ledger) reclaim(ctx context.Context, workers jobsql.ReclaimJobsParams) (int, error) {
	workers.MaxDeaths, workers.Reason = maxDeaths, ReasonWorkerDied
	n, err := transitions.ReclaimJobs(ctx, l.pool, workers)
	if err != nil {
		return 0, fmt.Errorf("reclaim jobs: %w", err)
	}
	return int(n), nil
}

// Offer is a worker's answer to whether it can run a toolset.
type Offer struct {
	Worker, Toolset string
	Probe           *proto.Probe
}

// Offers returns the probes of a pool's live workers, from the longest-serving worker on.
func (l *Ledger) Offers(ctx context.Context, pool string) ([]Offer, error) {
	rows, err := list[struct {
		Worker, Toolset string
		Probe           []byte
	}](ctx, l.pool, `
		SELECT w.id, p.toolset, p.probe FROM workers w JOIN probes p ON p.worker = w.id
		WHERE w.pool = $1 AND w.lease_until > now() ORDER BY w.started_at, w.id`, pool)
	if err != nil {
		return nil, err
	}
	offers := make([]Offer, len(rows))
	for i, r := range rows {
		probe, err := proto.Decode[proto.Probe](r.Probe)
		if err != nil {
			return nil, err
		}
		offers[i] = Offer{r.Worker, r.Toolset, probe}
	}
	return offers, nil
}
