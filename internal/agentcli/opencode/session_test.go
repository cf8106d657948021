package opencode

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
)

func TestASessionKeepsOnlyTheCurrentPartOfTheLog(t *testing.T) {
	home, moved, sqlite := t.TempDir(), t.TempDir(), testenv.Tool(t, "sqlite3")
	query := func(dir string, statements ...string) string {
		out, err := exec.Command(sqlite, append([]string{filepath.Join(dir, database)}, statements...)...).CombinedOutput()
		testenv.Check(t, err)
		return strings.TrimSpace(string(out))
	}
	testenv.Write(t, home, map[string]string{database: ""})
	query(home, ".dbconfig no_ckpt_on_close on", "PRAGMA journal_mode = wal", "CREATE TABLE parts AS SELECT zeroblob(1000000) AS data",
		"PRAGMA wal_checkpoint", "INSERT INTO parts VALUES ('last')")
	files := map[string][]byte{}
	for _, name := range []string{database, log} {
		data, err := os.ReadFile(filepath.Join(home, name))
		testenv.Check(t, err)
		files[name] = data
	}
	kept, whole := CLI{}.Session(files, "", nil)
	testenv.Write(t, moved, map[string]string{database: string(kept[database]), log: string(kept[log])})
	if got := query(moved, "SELECT count(*) FROM parts"); !whole || got != "2" || len(kept[log]) > len(files[log])/10 ||
		!bytes.HasPrefix(files[log], kept[log]) {
		t.Errorf("with %d of the log's %d bytes, it has %s rows", len(kept[log]), len(files[log]), got)
	}
}
