package testenv

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"assay/proto"
)

// Forgery is an archive that a test rewrites as a careful forger would, so that it still imports.
type Forgery struct {
	// Header is its first line, and Rows are the others.
	Header map[string]any
	Rows   []*ArchiveRow

	t testing.TB
}

// ArchiveRow is a line of an archive.
type ArchiveRow struct {
	Kind string         `json:"kind"`
	Row  map[string]any `json:"row"`
}

// ForgedJob says which job an outcome is of.
type ForgedJob struct {
	Task, Step, Arm string
	Rollout         int
}

// Forge reads an archive.
func Forge(t testing.TB, path string) *Forgery {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	Check(t, err)
	f, lines := &Forgery{t: t}, json.NewDecoder(unzipped)
	Check(t, lines.Decode(&f.Header))
	for lines.More() {
		row := new(ArchiveRow)
		Check(t, lines.Decode(row))
		if row.Kind != "" {
			f.Rows = append(f.Rows, row)
		}
	}
	return f
}

// Of returns the fields of the rows of a kind, to read or change.
func (f *Forgery) Of(kind string) (rows []map[string]any) {
	for _, r := range f.Rows {
		if r.Kind == kind {
			rows = append(rows, r.Row)
		}
	}
	return rows
}

// Rewrite lets change alter the message that a row has in a field.
func Rewrite[M any, P proto.Message[M]](f *Forgery, row map[string]any, field string, change func(P)) {
	data, err := hex.DecodeString(strings.TrimPrefix(row[field].(string), `\x`))
	Check(f.t, err)
	message, err := proto.Decode[M, P](data)
	Check(f.t, err)
	change(message)
	row[field] = `\x` + hex.EncodeToString(proto.Encode(message))
}

// Outcomes lets change alter each job's outcome, and adds an attempt that reported it.
func (f *Forgery) Outcomes(change func(ForgedJob, *proto.Outcome)) *Forgery {
	find := func(kind, field string, value any) map[string]any {
		rows := f.Of(kind)
		return rows[slices.IndexFunc(rows, func(row map[string]any) bool { return row[field] == value })]
	}
	for _, row := range f.Of("outcome") {
		was, job := row["data"], find("job", "id", row["job"])
		if was == nil || was == `\x` {
			continue
		}
		Rewrite(f, row, "data", func(o *proto.Outcome) {
			task := find("task", "n", job["task"])["id"].(string)
			change(ForgedJob{task, job["step"].(string), job["arm"].(string), int(job["rollout"].(float64))}, o)
			row["digest"], row["detail"] = o.Digest, o.Detail
		})
		if row["data"] != was {
			attempt := maps.Clone(find("attempt", "job", cmp.Or(row["source"], row["job"])))
			attempt["fence"], attempt["outcome"] = len(f.Rows), row["data"]
			f.Rows = append(f.Rows, &ArchiveRow{"attempt", attempt})
		}
	}
	return f
}

// Pass turns every failed grading of an arm into a pass, and returns their jobs.
func (f *Forgery) Pass(arm string) (forged []ForgedJob) {
	f.Outcomes(func(job ForgedJob, o *proto.Outcome) {
		if job.Arm == arm && o.Grade != nil && !o.Grade.Passed {
			o.Grade, o.Detail = &proto.Grade{Passed: true, Expected: o.Grade.Expected, ExpectedPassed: o.Grade.Expected}, ""
			forged = append(forged, job)
		}
	})
	return forged
}

// Blob adds a small blob that the archive does not have, and returns its address.
func (f *Forgery) Blob(text string) string {
	encoder, err := zstd.NewWriter(nil)
	Check(f.t, err)
	id, data := proto.BlobID([]byte(text)), `\x`+hex.EncodeToString(encoder.EncodeAll([]byte(text), nil))
	f.Rows = append(f.Rows, &ArchiveRow{"chunk", map[string]any{"id": id, "size": len(text), "n": 0, "data": data}})
	return id
}

// Save writes the archive with the hash that goes with its rows.
func (f *Forgery) Save(path string) {
	var out bytes.Buffer
	zipped, hash := gzip.NewWriter(&out), sha256.New()
	lines := json.NewEncoder(io.MultiWriter(zipped, hash))
	Check(f.t, lines.Encode(f.Header))
	for _, row := range f.Rows {
		Check(f.t, lines.Encode(row))
	}
	fmt.Fprintf(zipped, "{\"sha256\":\"%x\"}\n", hash.Sum(nil))
	Check(f.t, zipped.Close())
	Check(f.t, os.WriteFile(path, out.Bytes(), 0o600))
}
