package ledger

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/klauspost/compress/zstd"

	"assay/internal/fault"
	"assay/proto"
)

const maxArchiveLine = 256 << 20

var runID = regexp.MustCompile(`^[\w.:-]{1,100}$`)

func damaged(cause any) error {
	return fault.Inputf("the archive is damaged or cut short (%v), so nothing was stored; copy or export it again", cause)
}

// archive reads the lines of one.
type archive struct {
	lines *bufio.Scanner
	hash  hash.Hash
	n     int
	// failure is why the rows ended, if that was not the archive's end.
	failure error
}

func (a *archive) next() (line archiveLine, err error) {
	a.n++
	if !a.lines.Scan() {
		return line, cmp.Or(a.lines.Err(), io.ErrUnexpectedEOF)
	}
	err = json.Unmarshal(a.lines.Bytes(), &line)
	if line.SHA256 == "" {
		a.hash.Write(a.lines.Bytes())
		a.hash.Write([]byte{'\n'})
	}
	return line, err
}

// row returns the next row to stage, or nil at a valid end.
func (a *archive) row() ([]any, error) {
	line, err := a.next()
	switch {
	case err != nil:
		a.failure = fmt.Errorf("line %d: %w", a.n, err)
	case line.SHA256 == "":
		return []any{a.n, line.Kind, []byte(line.Row)}, nil
	case line.SHA256 != hex.EncodeToString(a.hash.Sum(nil)):
		a.failure = errors.New("its contents have another hash")
	case a.lines.Scan():
		a.failure = errors.New("it goes on after its end")
	default:
		a.failure = a.lines.Err()
	}
	return nil, a.failure
}

// Restore stores the run of an archive, whole or not at all, and reports whether the ledger lacked it.
// The run keeps its id, and its jobs get new numbers.
func (s ArchiveStore) Restore(ctx context.Context, r io.Reader) (run string, added bool, err error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return "", false, damaged(err)
	}
	a := &archive{lines: bufio.NewScanner(unzipped), hash: sha256.New()}
	a.lines.Buffer(nil, maxArchiveLine)
	header, err := a.next()
	switch {
	case header.Format > archiveFormat:
		return "", false, fault.Inputf("the archive has format %d and this assay knows only %d: upgrade assay", header.Format, archiveFormat)
	case a.lines.Err() != nil:
		return "", false, damaged(a.lines.Err())
	case err != nil || header.Format < 1 || !runID.MatchString(header.Run):
		return "", false, fault.Inputf("this is compressed, but is no archive of `assay export`; if it contains a result file, unpack that")
	}
	err = s.inTx(ctx, func(tx pgx.Tx) error {
		added, err = restore(ctx, tx, header.Run, header.Removed, a)
		return err
	})
	// Postgres's classes 21 to 23 are for data that does not fit.
	if a.failure != nil {
		err = damaged(a.failure)
	} else if refused, ok := errors.AsType[*pgconn.PgError](err); ok && slices.Contains([]string{"21", "22", "23"}, refused.Code[:2]) {
		err = damaged(refused.Message)
	}
	return header.Run, added, err
}

func restore(ctx context.Context, tx pgx.Tx, run string, removed []string, a *archive) (bool, error) {
	// Planner: the staged rows have no index, and are meant to be read whole.
	_, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = on;
		CREATE TEMPORARY TABLE staged (line bigint, kind text, fields jsonb) ON COMMIT DROP`)
	if err == nil {
		_, err = tx.CopyFrom(ctx, pgx.Identifier{"staged"}, []string{"line", "kind", "fields"}, pgx.CopyFromFunc(a.row))
	}
	if err == nil { // two imports of one run take turns
		_, err = tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('restore ' || $1, 0))`, run)
	}
	if err != nil {
		return false, err
	}
	same, err := values[bool](ctx, tx, kinds[0].staged()+`
		SELECT (r.state, r.detail, r.finished_at) IS NOT DISTINCT FROM (x.state, x.detail, x.finished_at) FROM runs r, x WHERE r.id = $1`, run)
	if err != nil || slices.Contains(same, true) {
		return false, err
	} else if len(same) > 0 {
		return false, fault.Inputf("this ledger has run %s as it stood at another time, and keeps it; "+
			"import the archive under another ASSAY_HOME", run)
	}
	if err := checkChunks(ctx, tx, run); err != nil {
		return false, err
	}
	// The blobs that are here already must outlast a collection that cannot see the run yet.
	_, err = tx.Exec(ctx, `UPDATE blobs SET used_at = now() WHERE id IN (
		SELECT id FROM blobs WHERE id IN (SELECT fields->>'id' FROM staged WHERE kind = 'chunk') ORDER BY id FOR NO KEY UPDATE)`)
	if err != nil {
		return false, err
	}
	if _, err := tx.Exec(ctx, numberJobs); err != nil {
		return false, err
	}
	for _, k := range append(slices.Clone(kinds), chunks) {
		if _, err := tx.Exec(ctx, k.staged()+k.insert, run); err != nil {
			return false, fmt.Errorf("store each %s: %w", k.name, err)
		}
	}
	return true, checkRestored(ctx, tx, run, removed)
}

// checkChunks refuses a blob that is not what its address says, since other runs would share it.
func checkChunks(ctx context.Context, tx pgx.Tx, run string) error {
	bounded, err := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(64*chunkSize))
	if err != nil {
		return err
	}
	defer bounded.Close()
	rows, _ := tx.Query(ctx, chunks.staged()+`SELECT coalesce(id, ''), coalesce(size, -1), coalesce(n, 0), data FROM x`, run)
	var (
		id, open      string
		size, n, read int64
		data          []byte
		sum           = sha256.New()
	)
	_, err = pgx.ForEachRow(rows, []any{&id, &size, &n, &data}, func() error {
		plain, err := bounded.DecodeAll(data, nil)
		if err != nil || (open != "" && open != id) || n*chunkSize != read || int64(len(plain)) != min(size-read, chunkSize) {
			return damaged(fmt.Sprintf("blob %.12q has a bad chunk", id))
		}
		sum.Write(plain)
		open, read = id, read+int64(len(plain))
		if read < size {
			return nil
		}
		if hex.EncodeToString(sum.Sum(nil)) != id {
			return damaged(fmt.Sprintf("blob %.12q has another hash", id))
		}
		open, read, sum = "", 0, sha256.New()
		return nil
	})
	if err == nil && open != "" {
		return damaged(fmt.Sprintf("blob %.12q lacks a chunk", open))
	}
	return err
}

// checkRestored refuses a run that could not be reported.
func checkRestored(ctx context.Context, tx pgx.Tx, run string, removed []string) error {
	var data []byte
	if err := tx.QueryRow(ctx, `SELECT plan FROM runs WHERE id = $1 AND state <> 'active'`, run).Scan(&data); errors.Is(err, pgx.ErrNoRows) {
		return damaged("it has no ended run")
	} else if err != nil {
		return err
	}
	plan, err := proto.Decode[proto.Plan](data)
	if err != nil {
		return damaged(err)
	}
	arms, err := list[struct {
		Suite int
		Arm   string
	}](ctx, tx, `SELECT DISTINCT suite, arm FROM jobs WHERE run = $1`, run)
	if err != nil {
		return err
	}
	for _, j := range arms {
		if j.Suite < 0 || j.Suite >= len(plan.Suites) ||
			(j.Arm != "" && !slices.ContainsFunc(plan.Suites[j.Suite].Arms, func(a *proto.Arm) bool { return a.Name == j.Arm })) {
			return damaged("a job is not of its plan")
		}
	}
	blobs, err := namedBlobs(ctx, tx, run)
	if err != nil {
		return damaged(err)
	}
	slices.Sort(removed)
	absent, err := absentBlobs(ctx, tx, slices.DeleteFunc(blobs, func(id string) bool {
		_, found := slices.BinarySearch(removed, id)
		return found
	}))
	if err == nil && len(absent) > 0 {
		return damaged(fmt.Sprintf("it lacks blob %.12q", absent[0]))
	}
	return err
}

// IsArchive reports whether a file starts as those for [ArchiveStore.Restore] do.
func IsArchive(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "\x1f\x8b"
}
