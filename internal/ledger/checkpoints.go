package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// ErrFenced is the error of a write by an attempt that no longer holds its job.
var ErrFenced = errors.New("a later attempt has the job")

// PutCheckpoint replaces a job's checkpoint, if the attempt still holds its fence. Its blobs must be stored.
func (l *Ledger) PutCheckpoint(ctx context.Context, job *proto.Job, c *proto.Checkpoint) error {
	tag, err := l.pool.Exec(ctx, `
		INSERT INTO checkpoints (job, key, scope, data)
		SELECT id, key, scope, $3 FROM jobs WHERE id = $1 AND fence = $2 AND state <> 'done' FOR SHARE
		ON CONFLICT (job) DO UPDATE SET data = excluded.data, at = now()`, job.Id, job.Fence, nonNil(proto.Encode(c)))
	if err == nil && tag.RowsAffected() == 0 {
		return ErrFenced
	}
	return err
}

// Checkpoint returns where an attempt should continue, or nil. A job without a checkpoint takes over
// that of the same rollout in an earlier run of its sweep, so that changing the sweep wastes no paid turn.
func (l *Ledger) Checkpoint(ctx context.Context, job *proto.Job) (*proto.Checkpoint, error) {
	_, err := l.pool.Exec(ctx, `
		INSERT INTO checkpoints (job, key, scope, data, earlier)
		SELECT j.id, c.key, c.scope, c.data, c.earlier || c.job
		FROM jobs j JOIN runs r ON r.id = j.run JOIN checkpoints c ON c.key = j.key AND c.scope = j.scope JOIN jobs began ON began.id = c.job
		WHERE j.id = $1 AND j.scope <> '' AND NOT r.fresh AND r.schedule = '' AND began.run <> j.run
		  AND NOT EXISTS (SELECT FROM outcomes o WHERE o.job = c.job AND o.class = 'scored')
		ORDER BY c.at DESC LIMIT 1
		ON CONFLICT DO NOTHING`, job.Id)
	if err != nil {
		return nil, err
	}
	return l.LatestCheckpoint(ctx, job.Id)
}

// LatestCheckpoint returns a job's own checkpoint, or nil.
func (l *Ledger) LatestCheckpoint(ctx context.Context, job int64) (*proto.Checkpoint, error) {
	var data []byte
	err := l.pool.QueryRow(ctx, `SELECT data FROM checkpoints WHERE job = $1`, job).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return proto.Decode[proto.Checkpoint](data)
}
