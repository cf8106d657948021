package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/proto"
)

// ErrFenced is the error of a write by an attempt that no longer holds its job.
var ErrFenced = errors.New("a later attempt has the job")

// PutCheckpoint replaces a job's checkpoint, if the attempt still holds its fence. Its blobs must be stored.
func (l *Ledger) PutCheckpoint(ctx context.Context, job *proto.Job, c *proto.Checkpoint) error {
	tag, err := l.pool.Exec(ctx, `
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
func (l *Ledger) Checkpoint(ctx context.Context, job *proto.Job) (*proto.Checkpoint, error) {
	_, err := l.pool.Exec(ctx, `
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

// Joined returns the file that some blobs make up.
func Joined(ctx context.Context, store interface {
	Blob(ctx context.Context, id string) ([]byte, error)
}, pieces *proto.Pieces) ([]byte, error) {
	whole := []byte{}
	for i, id := range pieces.Blobs {
		piece, err := store.Blob(ctx, id)
		if err != nil {
			return nil, err
		}
		if n := i - (len(pieces.Blobs) - len(pieces.Parts)); n >= 0 {
			part := pieces.Parts[n]
			if part.Start < 0 || part.Start > part.End || part.End > int64(len(piece)) {
				return nil, fmt.Errorf("a checkpoint is damaged: blob %.12s has no bytes from %d to %d", id, part.Start, part.End)
			}
			piece = piece[part.Start:part.End]
		}
		whole = append(whole, piece...)
	}
	return whole, nil
}

// ArtifactOf is [Ledger.Artifact] for one that may be of a checkpoint, and so be stored in pieces. The checkpoint may be nil.
func (l *Ledger) ArtifactOf(ctx context.Context, c *proto.Checkpoint, id string) ([]byte, error) {
	for name := range c.GetPieces() {
		if c.Artifacts[name] == id {
			return Joined(ctx, l, c.PiecesOf(name))
		}
	}
	return l.Artifact(ctx, id)
}
