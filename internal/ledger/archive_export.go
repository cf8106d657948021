package ledger

import (
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"assay/internal/fault"
	"assay/proto"
)

// ArchiveStore exports runs, and stores copies: restored, imported and rescored ones.
type ArchiveStore struct{ pools }

// archiveFormat is raised when an older assay would misread an archive.
const archiveFormat = 1

// archiveLine is a line of an archive, which is JSON Lines in gzip: a header, the rows, and the hash of all those lines.
type archiveLine struct {
	Format int             `json:"assay_archive,omitempty"`
	Run    string          `json:"run,omitempty"`
	Kind   string          `json:"kind,omitempty"`
	Row    json.RawMessage `json:"row,omitempty"`
	SHA256 string          `json:"sha256,omitempty"`
	// Removed, in the header, are the blobs that the run names and a collection has removed.
	Removed []string `json:"removed,omitempty"`
	// Histories, in the header, names the repositories whose git packs follow.
	Histories []string `json:"histories,omitempty"`
}

// Export writes a run as an archive, from one snapshot and without the values of its arms' variables.
// With repos, it contains the git packs of the repositories that have neither a public URL nor one of the open origins.
func (s ArchiveStore) Export(ctx context.Context, run string, repos bool, w io.Writer, open ...string) error {
	return pgx.BeginTxFunc(ctx, s.shared, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		var state string
		if err := tx.QueryRow(ctx, `SELECT state FROM runs WHERE id = $1`, run).Scan(&state); err != nil {
			return err
		} else if state == RunActive {
			return fault.Inputf("run %s is still active; let it end, or stop it with `assay cancel %[1]s`", run)
		}
		blobs, err := namedBlobs(ctx, tx, run)
		if err != nil {
			return err
		}
		packs := map[string]string{}
		if repos {
			err = eachMessage(ctx, tx, func(t *proto.Task) { addOwnPacks(packs, t.Repo, open) }, `SELECT data FROM tasks WHERE run = $1`, run)
			if err != nil {
				return err
			}
		}
		plan, err := message[proto.Plan](ctx, tx, `SELECT plan FROM runs WHERE id = $1`, run)
		if err != nil {
			return err
		}
		for _, suite := range plan.Suites { // an arm has no toolset if the run stopped before its first job was planned
			blobs = append(blobs, column(suite.Arms, (*proto.Arm).GetFiles)...)
		}
		blobs = slices.AppendSeq(slices.DeleteFunc(blobs, func(id string) bool { return id == "" }), maps.Keys(packs))
		blobs = slices.Compact(slices.Sorted(slices.Values(blobs)))
		removed, err := absentBlobs(ctx, tx, nonNil(blobs))
		if err != nil {
			return err
		}
		masker, err := newMasker(ctx, tx, run, plan)
		if err != nil {
			return err
		}
		zipped, hash := gzip.NewWriter(w), sha256.New()
		lines := io.MultiWriter(zipped, hash)
		maps.DeleteFunc(packs, func(blob, _ string) bool { return slices.Contains(removed, blob) })
		header := archiveLine{Format: archiveFormat, Run: run, Removed: removed, Histories: slices.Compact(slices.Sorted(maps.Values(packs)))}
		if err := json.NewEncoder(lines).Encode(header); err != nil {
			return err
		}
		write := func(line []byte) error {
			_, err := lines.Write(append(line, '\n'))
			return err
		}
		for _, k := range kinds {
			writeMasked := func(line []byte) error {
				line, err := masker.line(k.name, line)
				if err != nil {
					return err
				}
				return write(line)
			}
			if err := eachValue(ctx, tx, writeMasked, k.export(), run); err != nil {
				return fmt.Errorf("export each %s: %w", k.name, err)
			}
		}
		if err := masker.writeBlobs(ctx, blobs, write); err != nil {
			return fmt.Errorf("export the blobs: %w", err)
		}
		if err := json.NewEncoder(zipped).Encode(archiveLine{SHA256: hex.EncodeToString(hash.Sum(nil))}); err != nil {
			return err
		}
		return zipped.Close()
	})
}

// addOwnPacks adds, with their repositories' names, the git packs of a repository and its submodules that nobody else could fetch.
func addOwnPacks(packs map[string]string, r *proto.Repo, open []string) {
	if r.GetBundle() != "" && r.Url == "" && !slices.Contains(open, r.Origin) {
		packs[r.Bundle] = r.Name
	}
	for _, sub := range r.GetSubmodules() {
		addOwnPacks(packs, sub, open)
	}
}

// Histories returns the names of the repositories whose history an archive contains. Its start is enough to tell.
func Histories(start io.Reader) []string {
	var header archiveLine
	if unzipped, err := gzip.NewReader(start); err == nil {
		_ = json.NewDecoder(unzipped).Decode(&header) // whoever restores the archive is told what is wrong with it
	}
	return header.Histories
}

// outcomesAndAttempts selects the encoded outcomes of run $1, and those of the attempts that did its work.
const outcomesAndAttempts = `SELECT data FROM outcomes WHERE job IN (SELECT id FROM jobs WHERE run = $1)
	UNION ALL SELECT outcome FROM attempts WHERE job IN (` + origins + `)`

// namedBlobs reads all of a run's tasks, toolsets and outcomes, and returns the blobs that they name, but for git packs.
func namedBlobs(ctx context.Context, db querier, run string) ([]string, error) {
	named := map[string]bool{}
	err := eachMessage(ctx, db, func(*proto.Task) {}, `SELECT data FROM tasks WHERE run = $1`, run)
	if err == nil {
		err = eachMessage(ctx, db, func(t *proto.Toolset) { named[t.Arm.GetFiles()] = true }, `SELECT spec FROM toolsets WHERE run = $1`, run)
	}
	if err == nil {
		err = eachMessage(ctx, db, func(o *proto.Outcome) {
			for _, blob := range o.Artifacts {
				named[blob] = true
			}
		}, outcomesAndAttempts, run)
	}
	delete(named, "")
	return nonNil(slices.Collect(maps.Keys(named))), err
}
