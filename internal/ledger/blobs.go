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
)

const chunkSize = 1 << 20

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	decompressor, _ = zstd.NewReader(nil)
)

// touchBlob keeps blob $1 from being collected before its new use is committed. Look for the blob only afterwards.
const touchBlob = `UPDATE blobs SET used_at = now() WHERE id = $1 AND used_at < now() - interval '1 minute'`

// PutBlob stores the reader's contents, unless they are there already, and returns their address.
func (l *Ledger) PutBlob(ctx context.Context, r io.ReadSeeker) (string, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, r)
	if err != nil {
		return "", fmt.Errorf("read a blob: %w", err)
	}
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return "", fmt.Errorf("read a blob: %w", err)
	}
	id := hex.EncodeToString(hash.Sum(nil))
	err = l.inTx(ctx, func(tx pgx.Tx) error {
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
func (l *Ledger) CopyBlob(ctx context.Context, id string, w io.Writer) error {
	return copyBlob(ctx, l.pool, id, w)
}

func copyBlob(ctx context.Context, db querier, id string, w io.Writer) error {
	var size int64
	err := db.QueryRow(ctx, `SELECT size FROM blobs WHERE id = $1`, id).Scan(&size)
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("blob %.12s: %w", id, err)
	}
	hash := sha256.New()
	w = io.MultiWriter(w, hash)
	// A query for each chunk keeps a slow reader from holding a connection.
	for n := int64(0); n*chunkSize < size; n++ {
		var data []byte
		if err := db.QueryRow(ctx, `SELECT data FROM blob_chunks WHERE blob = $1 AND n = $2`, id, n).Scan(&data); errors.Is(err, pgx.ErrNoRows) {
			return fmt.Errorf("blob %.12s: %w", id, ErrNotFound) // collected meanwhile
		} else if err != nil {
			return fmt.Errorf("blob %.12s: %w", id, err)
		}
		if data, err = decompressor.DecodeAll(data, nil); err != nil {
			return fmt.Errorf("blob %.12s: %w", id, err)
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
func (l *Ledger) Blob(ctx context.Context, id string) ([]byte, error) {
	var buf bytes.Buffer
	err := l.CopyBlob(ctx, id, &buf)
	return buf.Bytes(), err
}

// FindBundle returns a stored git pack of the repository that holds all the commits, or "".
func (l *Ledger) FindBundle(ctx context.Context, repo string, commits []string) (string, error) {
	var blob string
	err := l.pool.QueryRow(ctx, `
		WITH touched AS (
			UPDATE blobs SET used_at = now() WHERE id = (SELECT min(blob) FROM bundles WHERE repo = $1 AND commits @> $2) RETURNING id)
		SELECT coalesce(min(id), '') FROM touched`, repo, commits).Scan(&blob)
	return blob, err
}

// AddBundle records that a blob is a git pack with these commits and their ancestors.
func (l *Ledger) AddBundle(ctx context.Context, repo, blob string, commits []string) error {
	_, err := l.pool.Exec(ctx, `INSERT INTO bundles VALUES ($1, $2, $3)`, repo, blob, commits)
	return err
}
