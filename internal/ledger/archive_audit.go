package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// Bill is what the requests of a job's rollout came to, in all its attempts but those whose outcome was thrown out.
type Bill struct {
	Job int64
	USD float64
	// Estimated is the part of that for which the API stated no usage.
	Estimated float64
	Tokens    int64
	// Attempts counts those that sent a request.
	Attempts int
}

// Bills returns the bill of each job of a run that has one.
func (s ArchiveStore) Bills(ctx context.Context, run string) (map[int64]Bill, error) {
	rows, err := list[Bill](ctx, s.pool, `
		SELECT j.id, sum(s.usd), coalesce(sum(s.usd) FILTER (WHERE s.estimated), 0),
		       sum(s.input + s.output + s.cache_read + s.cache_write)::bigint, count(DISTINCT (s.job, s.fence))
		FROM jobs j LEFT JOIN outcomes o ON o.job = j.id LEFT JOIN checkpoints c ON c.job = coalesce(o.source, j.id)
		JOIN spend s ON s.job = ANY (ARRAY[j.id, o.source] || c.earlier) AND NOT s.discarded
		WHERE j.run = $1 AND is_paid(j.scope) GROUP BY j.id`, run)
	bills := make(map[int64]Bill, len(rows))
	for _, b := range rows {
		bills[b.Job] = b
	}
	return bills, err
}

// Overrule replaces outcomes, by job, in a run that was restored from an archive. It is for a ledger that is thrown away afterwards.
func (s ArchiveStore) Overrule(ctx context.Context, run string, outcomes map[int64]*proto.Outcome) error {
	var b pgx.Batch
	for job, o := range outcomes {
		b.Queue(`INSERT INTO outcomes (job, class, reason, detail, data)
			SELECT j.id, $3, $4, $5, $6 FROM jobs j JOIN runs r ON r.id = j.run WHERE j.id = $2 AND r.id = $1 AND r.copied = 'archive'
			ON CONFLICT (job) DO UPDATE SET (class, reason, detail, data) = (excluded.class, excluded.reason, excluded.detail, excluded.data)`,
			run, job, o.Class.Word(), o.Reason, o.Detail, proto.Encode(o))
	}
	return wrap("store the new verdicts", s.pool.SendBatch(ctx, &b).Close())
}
