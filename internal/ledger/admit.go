package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// ReasonNeedFailed is why a job is skipped when a job that it needs was lost or skipped.
const ReasonNeedFailed = "need-failed"

// Toolset is one toolset of a run.
type Toolset struct {
	Digest string
	Spec   *proto.Toolset
	// Probe is what the run is fixed to; nil until a worker has the tool.
	Probe *proto.Probe
	// Unserved is how long ago a worker that can run it was last seen.
	Unserved time.Duration
	// Wanted says whether any of its jobs has yet to start.
	Wanted bool
	// Steps are those of its jobs.
	Steps []Step
}

// Toolsets returns a run's toolsets.
func (l *Ledger) Toolsets(ctx context.Context, run string) ([]Toolset, error) {
	// Planner: this looks for one job in each unstarted state, since a plain EXISTS reads them all.
	// The test state <> 'done' repeats the condition of the index jobs_unfinished, which Postgres cannot otherwise use.
	rows, err := list[struct {
		Digest, Pin string
		Spec, Probe []byte
		Unserved    time.Duration
		Wanted      bool
		Steps       []Step
	}](ctx, l.pool, `
		SELECT digest, pin, spec, probe, now() - served_at,
		       EXISTS (SELECT FROM unnest('{waiting,ready,new}'::text[]) unstarted, LATERAL (
		           SELECT FROM jobs WHERE run = $1 AND state <> 'done' AND state = unstarted AND toolset = digest ORDER BY id LIMIT 1) first),
		       (SELECT jsonb_agg(s ORDER BY step, version) FROM steps s WHERE run = $1 AND toolset = digest)
		FROM toolsets WHERE run = $1 ORDER BY digest`, run)
	if err != nil {
		return nil, err
	}
	toolsets := make([]Toolset, len(rows))
	for i, r := range rows {
		t := Toolset{Digest: r.Digest, Unserved: r.Unserved, Wanted: r.Wanted, Steps: r.Steps}
		if t.Spec, err = proto.Decode[proto.Toolset](r.Spec); err != nil {
			return nil, err
		}
		if r.Pin != "" {
			if t.Probe, err = proto.Decode[proto.Probe](r.Probe); err != nil {
				return nil, err
			}
		}
		toolsets[i] = t
	}
	return toolsets, nil
}

const pinToolset = `
	UPDATE toolsets SET pin = $3, probe = $4, endpoint = $5, served_at = now()
	WHERE run = $1 AND digest = $2 AND pin IN ('', $3) AND endpoint IN ('', $5)`

// Pin fixes a toolset to what a worker found, unless it is fixed already, and notes that it is served.
func (l *Ledger) Pin(ctx context.Context, run, toolset string, p *proto.Probe) error {
	_, err := l.pool.Exec(ctx, pinToolset, run, toolset, p.Pin(), nonNil(proto.Encode(p)), p.Endpoint)
	return err
}

// SkipToolset skips the unstarted jobs of a toolset that no worker can run.
func (l *Ledger) SkipToolset(ctx context.Context, run, toolset string, why *proto.Skip) error {
	return transitions.SkipToolset(ctx, l.pool,
		jobsql.SkipToolsetParams{Run: run, Toolset: toolset, Reason: why.Reason, Detail: proto.Text(why.Detail)})
}

// Admit takes a run's new jobs as far as they can go without a worker: to waiting for a need,
// skipped for a failed need, done with an earlier run's outcome, or ready. It reports whether any
// job moved, in which case another call may move more. Only the pool's leader may call it.
func (l *Ledger) Admit(ctx context.Context, run string) (moved bool, err error) {
	err = l.inTx(ctx, func(tx pgx.Tx) error {
		moved, err = admit(ctx, tx, run)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("admit jobs: %w", err)
	}
	return moved, nil
}

// Announce is the first and cheapest step of [Ledger.Admit]. It reports whether a job that others need has ended.
func (l *Ledger) Announce(ctx context.Context, run string) (bool, error) {
	return anyCounted(ctx, l.pool.SendBatch, wakeJobs(run))
}

func admit(ctx context.Context, tx pgx.Tx, run string) (bool, error) {
	b := wakeJobs(run)
	queue(b, transitions.CheckNeeds, jobsql.CheckNeedsParams{Run: run, LostNeedReason: ReasonNeedFailed})
	queue(b, transitions.KeyJobs, jobsql.KeyJobsParams{Run: run})
	return anyCounted(ctx, tx.SendBatch, b)
}

var plannedSkips = proto.PlannedSkips()

func wakeJobs(run string) *pgx.Batch {
	b := new(pgx.Batch)
	queue(b, transitions.WakeJobs, jobsql.WakeJobsParams{Run: run, PlannedSkips: plannedSkips})
	return b
}

// anyCounted sends statements that each return a count, and reports whether one is above zero.
func anyCounted(ctx context.Context, send func(context.Context, *pgx.Batch) pgx.BatchResults, b *pgx.Batch) (bool, error) {
	counts := make([]int, b.Len())
	for i, statement := range b.QueuedQueries {
		statement.QueryRow(func(row pgx.Row) error { return row.Scan(&counts[i]) })
	}
	err := send(ctx, b).Close()
	return err == nil && slices.Max(counts) > 0, err
}
