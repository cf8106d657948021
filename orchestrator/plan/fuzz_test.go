package plan_test

import (
	"os"
	"path/filepath"
	"testing"

	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/internal/testenv"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
)

// Any text is a sweep whose plan can be stored, or is refused as bad input.
func FuzzSweep(f *testing.F) {
	examples, _ := filepath.Glob(filepath.Join(testenv.Root(), "examples", "*.yaml"))
	for _, example := range examples {
		text, err := os.ReadFile(example)
		testenv.Check(f, err)
		f.Add(text)
	}
	f.Add([]byte(`{corpus: c, arms: {m: &m {kind: mcp, run: [s], calls: [{tool: t, arguments: {q: "{{query}}"}}]}, ` +
		`n: {<<: *m, timeout: 1s}}, suites: [{suite: ranking, arms: [m, {arm: n, sample: 2}]}]}`))
	path := filepath.Join(f.TempDir(), "sweep.yaml")
	check := func(text []byte) error {
		doc, err := strict.Parse(path, text)
		if err != nil {
			return err
		}
		s, err := sweep.FromDoc(doc)
		if err != nil {
			return err
		}
		p, err := plan.Check(s)
		if err == nil {
			_, err = protobuf.Marshal(p)
		}
		return err
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := check(text); err != nil && !fault.IsInput(err) {
			t.Fatalf("not refused as bad input: %v", err)
		}
	})
}
