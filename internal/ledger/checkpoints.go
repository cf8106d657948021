package ledger

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// CheckpointStore keeps the latest checkpoint of each rollout.
type CheckpointStore struct{ pools }

// ErrFenced is the error of a write by an attempt that no longer has its job.
var ErrFenced = errors.New("a later attempt has the job")

// PutCheckpoint replaces a job's checkpoint, if the attempt still has the current fence. Its blobs must be stored.
func (s CheckpointStore) PutCheckpoint(ctx context.Context, job *proto.Job, c *proto.Checkpoint) error {
	tag, err := s.pool.Exec(ctx, `
		INSERT INTO checkpoints (job, key, scope, endpoint, data)
		SELECT id, key, scope, endpoint_of(j.run, j.toolset), $3 FROM jobs j WHERE id = $1 AND fence = $2 AND state <> 'done' FOR SHARE
		ON CONFLICT (job) DO UPDATE SET data = excluded.data, endpoint = excluded.endpoint, at = now()`,
		job.Id, job.Fence, nonNil(proto.Encode(c)))
	if err == nil && tag.RowsAffected() == 0 {
		return ErrFenced
	}
	return err
}

// Checkpoint returns where an attempt should continue, or nil. A job takes over a newer checkpoint of the
// same rollout in another run of its sweep, so that changing the sweep wastes no paid turn.
func (s CheckpointStore) Checkpoint(ctx context.Context, job *proto.Job) (*proto.Checkpoint, error) {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO checkpoints AS own (job, key, scope, endpoint, data, earlier, at)
		SELECT j.id, w.key, w.scope, endpoint_of(j.run, j.toolset), w.data, w.earlier || w.job, w.at
		FROM jobs j JOIN checkpoints w ON `+continuesFrom+` WHERE j.id = $1 AND w.job <> j.id
		ORDER BY w.at DESC LIMIT 1
		ON CONFLICT (job) DO UPDATE SET data = excluded.data, at = excluded.at,
			earlier = ARRAY (SELECT DISTINCT began FROM unnest(own.earlier || excluded.earlier) began WHERE began <> own.job ORDER BY 1)
		WHERE excluded.at > own.at`, job.Id)
	if err != nil {
		return nil, err
	}
	return s.LatestCheckpoint(ctx, job.Id)
}

// LatestCheckpoint returns a job's own checkpoint, or nil.
func (s CheckpointStore) LatestCheckpoint(ctx context.Context, job int64) (*proto.Checkpoint, error) {
	c, err := message[proto.Checkpoint](ctx, s.pool, `SELECT data FROM checkpoints WHERE job = $1`, job)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return c, err
}
