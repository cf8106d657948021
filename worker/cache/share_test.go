package cache

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
)

func TestEqualFilesAreStoredOnceAndGoWithTheirLastEntry(t *testing.T) {
	c := &Cache{Dir: testenv.TempDir(t), MaxBytes: 1_500_000}
	large := strings.Repeat("x", 1_000_000)
	// These two have the same length and the same CRC-32.
	entries := map[string]map[string]string{"a": {"p/lib": large, "own": "plumless"}, "b": {"q/lib": large, "own": "buckeroo"}}
	for name, files := range entries {
		e, err := c.GetShared(t.Context(), name, func(dir string) error { testenv.Write(t, dir, files); return nil })
		testenv.Check(t, err)
		e.Release()
	}
	for name, files := range entries {
		for file, want := range files {
			if got, err := os.ReadFile(filepath.Join(c.Dir, name, file)); string(got) != want {
				t.Errorf("%s/%s has %.20q: %v", name, file, got, err)
			}
		}
	}
	a, _ := os.Stat(filepath.Join(c.Dir, "a", "p", "lib"))
	b, _ := os.Stat(filepath.Join(c.Dir, "b", "q", "lib"))
	if !os.SameFile(a, b) || a.Mode()&0o222 != 0 {
		t.Errorf("the two are not one write-protected file: %v", a.Mode())
	}
	c.Trim(900_000)
	if left, _ := os.ReadDir(c.store()); len(left) > 0 || len(c.list()) > 0 {
		t.Errorf("the shared file must count towards the cap, but %v and %v are left", left, c.list())
	}
}
