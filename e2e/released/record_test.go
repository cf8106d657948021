package released

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"assay/internal/testenv"
	"assay/proto"
)

// TestRecordStoredData makes the database and the archive. It is not parallel, so it ends before the tests that read them begin.
func TestRecordStoredData(t *testing.T) {
	if !*record {
		t.Skip("runs only with -record")
	}
	u := newUser(t)
	u.withModel()
	u.runStoredSweeps()
	u.Run(4, "run", "stored/paused.yaml", "--sandbox", "process")
	u.Run(0, "baseline", "set", "main", "paid")
	u.Run(0, "schedule", "add", "stored/paid.yaml", "--cron", "30 2 * * mon-fri", "--tz", "Europe/Berlin")
	u.trimSessions()
	u.Run(0, "gc", "--grace", "0s")
	save(t, archive, []byte(u.Run(0, "export", "paid").Stdout))

	dump, err := exec.Command(testenv.Tool(t, "pg_dump"), "--no-owner", "--no-privileges", "--rows-per-insert=1000", u.database).Output()
	testenv.Check(t, err)
	// These are commands of psql, which does not load the dump.
	lines := slices.DeleteFunc(strings.SplitAfter(string(dump), "\n"), func(line string) bool {
		return strings.HasPrefix(line, `\restrict`) || strings.HasPrefix(line, `\unrestrict`)
	})
	save(t, databaseDump, []byte(strings.Join(lines, "")))
}

// trimSessions leaves only the conversation in each checkpoint's session. The rest is Claude Code's own prompt, which is
// not ours to publish, and facts about the machine.
func (u *user) trimSessions() {
	decoder, err := zstd.NewReader(nil)
	testenv.Check(u.t, err)
	defer decoder.Close()
	encoder, err := zstd.NewWriter(nil)
	testenv.Check(u.t, err)
	type row struct {
		Job  int
		Data []byte
	}
	var checkpoints []row
	u.query(&checkpoints, `SELECT job, encode(data, 'base64') AS data FROM checkpoints`)
	for _, stored := range checkpoints {
		checkpoint, err := proto.Decode[proto.Checkpoint](stored.Data)
		testenv.Check(u.t, err)
		for _, pieces := range checkpoint.Session {
			var session []byte
			for _, id := range pieces.Blobs {
				var chunks []row
				u.query(&chunks, `SELECT encode(data, 'base64') AS data FROM blob_chunks WHERE blob = '`+id+`' ORDER BY n`)
				for _, chunk := range chunks {
					session, err = decoder.DecodeAll(chunk.Data, session)
					testenv.Check(u.t, err)
				}
			}
			session = conversation(u.t, session)
			id := proto.BlobID(session)
			pieces.Blobs = []string{id}
			testenv.Exec(u.t, u.database, `INSERT INTO blobs (id, size) VALUES ($1, $2)`, id, len(session))
			testenv.Exec(u.t, u.database, `INSERT INTO blob_chunks VALUES ($1, 0, $2)`, id, encoder.EncodeAll(session, nil))
		}
		testenv.Exec(u.t, u.database, `UPDATE checkpoints SET data = $2 WHERE job = $1`, stored.Job, proto.Encode(checkpoint))
	}
}

// conversation keeps a session's messages, each linked to the one before.
func conversation(t *testing.T, session []byte) []byte {
	var kept bytes.Buffer
	var parent any
	for line := range bytes.Lines(session) {
		var entry object
		testenv.Check(t, json.Unmarshal(line, &entry))
		if entry["type"] == "user" || entry["type"] == "assistant" {
			entry["parentUuid"], parent = parent, entry["uuid"]
			testenv.Check(t, json.NewEncoder(&kept).Encode(entry))
		}
	}
	return kept.Bytes()
}
