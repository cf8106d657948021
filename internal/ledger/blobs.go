package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/zstd"

	"assay/internal/fault"
	"assay/proto"
)

// BlobStore stores files under the hashes of their contents.
type BlobStore struct{ pools }

const chunkSize = 1 << 20

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	decompressor, _ = zstd.NewReader(nil)
)

// touchBlob keeps blob $1 from being collected before its new use is committed. Look for the blob only afterwards.
const touchBlob = `UPDATE blobs SET used_at = now() WHERE id = $1 AND used_at < now() - interval '1 minute'`

// PutBlob stores the reader's contents, unless they are there already, and returns their address.
func (s BlobStore) PutBlob(ctx context.Context, r io.ReadSeeker) (string, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, r)
	if err != nil {
		return "", fmt.Errorf("read a blob: %w", err)
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return "", fmt.Errorf("read a blob: %w", err)
	}
	id := hex.EncodeToString(hash.Sum(nil))
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		var b pgx.Batch
		var added bool
		b.Queue(touchBlob, id)
		b.Queue(`INSERT INTO blobs (id, size) VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, size).Exec(func(tag pgconn.CommandTag) error {
			added = tag.RowsAffected() > 0
			return nil
		})
		if err := tx.SendBatch(ctx, &b).Close(); err != nil || !added {
			return err
		}
		buf := make([]byte, min(size, chunkSize))
		for n, left := 0, size; left > 0; n, left = n+1, left-chunkSize {
			chunk := buf[:min(left, chunkSize)]
			if _, err := io.ReadFull(r, chunk); err != nil {
				return err
			}
			if _, err := tx.Exec(ctx, `INSERT INTO blob_chunks VALUES ($1, $2, $3)`, id, n, compressor.EncodeAll(chunk, nil)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("store a blob: %w", err)
	}
	return id, nil
}

// CopyBlob writes a blob to w, and fails at the end if it is not what its address says.
func (s BlobStore) CopyBlob(ctx context.Context, id string, w io.Writer) error {
	return copyBlob(ctx, s.pool, id, w)
}

func copyBlob(ctx context.Context, db querier, id string, w io.Writer) error {
	failed := func(err error) error {
		if errors.Is(err, pgx.ErrNoRows) { // a chunk is missing if the blob was collected meanwhile
			err = ErrNotFound
		}
		return fmt.Errorf("blob %.12s: %w", id, err)
	}
	var size int64
	if err := db.QueryRow(ctx, `SELECT size FROM blobs WHERE id = $1`, id).Scan(&size); err != nil {
		return failed(err)
	}
	hash := sha256.New()
	w = io.MultiWriter(w, hash)
	// A query for each chunk keeps a slow reader from holding a connection.
	for n := int64(0); n*chunkSize < size; n++ {
		var data []byte
		if err := db.QueryRow(ctx, `SELECT data FROM blob_chunks WHERE blob = $1 AND n = $2`, id, n).Scan(&data); err != nil {
			return failed(err)
		}
		data, err := decompressor.DecodeAll(data, nil)
		if err != nil {
			return failed(err)
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	if hex.EncodeToString(hash.Sum(nil)) != id {
		return fmt.Errorf("blob %.12s is damaged: its contents have another hash", id)
	}
	return nil
}

// Blob returns a blob that fits in memory.
func (s BlobStore) Blob(ctx context.Context, id string) ([]byte, error) {
	var buf bytes.Buffer
	err := s.CopyBlob(ctx, id, &buf)
	return buf.Bytes(), err
}

// FindBundle returns a stored git pack of the repository that contains all the commits, or "".
func (s BlobStore) FindBundle(ctx context.Context, repo string, commits []string) (string, error) {
	var blob string
	err := s.pool.QueryRow(ctx, `
		WITH touched AS (
			UPDATE blobs SET used_at = now() WHERE id = (SELECT min(blob) FROM bundles WHERE repo = $1 AND commits @> $2) RETURNING id)
		SELECT coalesce(min(id), '') FROM touched`, repo, commits).Scan(&blob)
	return blob, err
}

// AddBundle records that a blob is a git pack with these commits and their ancestors.
func (s BlobStore) AddBundle(ctx context.Context, repo, blob string, commits []string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO bundles VALUES ($1, $2, $3)`, repo, blob, commits)
	return err
}

// RequireBlobs refuses addresses that nothing is stored under, and keeps the others from being collected for now.
func (s BlobStore) RequireBlobs(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	for _, id := range ids {
		if _, err := s.pool.Exec(ctx, touchBlob, proto.Text(id)); err != nil {
			return err
		}
	}
	missing, err := absentBlobs(ctx, s.pool, column(ids, proto.Text))
	if len(missing) > 0 {
		return fault.Inputf("blob %.64q is not stored; upload it first", missing[0])
	}
	return err
}

// absentBlobs returns those of the blobs that the ledger does not have.
func absentBlobs(ctx context.Context, db querier, blobs []string) ([]string, error) {
	return values[string](ctx, db, `SELECT unnest($1::text[]) EXCEPT SELECT id FROM blobs WHERE id = ANY ($1) ORDER BY 1`, blobs)
}

// RemovedNote stands in for an artifact that a collection removed.
const RemovedNote = "(removed by assay gc)"

// Artifact is [BlobStore.Blob] for showing evidence, which may have been removed. It then returns [RemovedNote].
func (s BlobStore) Artifact(ctx context.Context, id string) ([]byte, error) {
	data, err := s.Blob(ctx, id)
	if errors.Is(err, ErrNotFound) {
		return []byte(RemovedNote), nil
	}
	return data, err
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

// ArtifactOf is [BlobStore.Artifact] for one that may be of a checkpoint, and so be stored in pieces. The checkpoint may be nil.
func (s BlobStore) ArtifactOf(ctx context.Context, c *proto.Checkpoint, id string) ([]byte, error) {
	for name := range c.GetPieces() {
		if c.Artifacts[name] == id {
			return Joined(ctx, s, c.PiecesOf(name))
		}
	}
	return s.Artifact(ctx, id)
}
