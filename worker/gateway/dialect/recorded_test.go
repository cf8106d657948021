package dialect_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"assay/internal/testenv"
	"assay/worker/gateway/dialect"
)

func TestWhatTheRealCLIsSendIsLetThrough(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "agents"), "*", "requests.jsonl"))
	testenv.Check(t, err)
	seen := map[string]bool{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		testenv.Check(t, err)
		for line := range bytes.Lines(data) {
			var recorded dialect.Object
			testenv.Check(t, json.Unmarshal(line, &recorded))
			for name, f := range fixtures {
				if !recorded.Has("body") {
					continue
				}
				if _, open := f.Route(httptest.NewRequest(recorded.String("method"), recorded.String("path"), nil)); !open {
					continue
				}
				r, err := f.Vet(recorded["body"], []string{recorded.Object("body").String("model")}, nil)
				seen[name] = seen[name] || len(r.Turn.Tools) > 0
				if err != nil || r.Turn.Text == "" {
					t.Errorf("%s: %v, with the turn %+v", file, err, r.Turn)
				}
			}
		}
	}
	for name := range fixtures {
		if !seen[name] {
			t.Errorf("no tools were read from the recordings of %s", name)
		}
	}
}
