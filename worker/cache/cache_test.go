package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/testenv"
)

func fill(dir string) error {
	return os.WriteFile(filepath.Join(dir, "data"), make([]byte, 100_000), 0o600)
}

func TestBuiltOnceAndNeverHalf(t *testing.T) {
	dir := t.TempDir()
	broken := errors.New("broken")
	if _, err := (&Cache{Dir: dir}).Get(t.Context(), "a", func(string) error { return broken }); !errors.Is(err, broken) {
		t.Fatal(err)
	}
	testenv.Write(t, dir, map[string]string{"a/half": "left by a killed worker"})
	var builds atomic.Int32
	var workers sync.WaitGroup
	for range 8 {
		workers.Go(func() {
			e, err := (&Cache{Dir: dir, MaxBytes: 1 << 30}).Get(t.Context(), "a", func(dir string) error { builds.Add(1); return fill(dir) })
			if err != nil {
				t.Error(err)
				return
			}
			defer e.Release()
			if held, _ := os.ReadDir(e.Dir); len(held) != 1 || held[0].Name() != "data" {
				t.Errorf("the entry holds %v", held)
			}
		})
	}
	workers.Wait()
	if builds.Load() != 1 {
		t.Errorf("%d builds", builds.Load())
	}
}

func TestTrimsLeastRecentlyUsedAndKeepsWhatIsInUse(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), MaxBytes: 350_000}
	get := func(name string) *Entry {
		e, err := c.Get(t.Context(), name, fill)
		testenv.Check(t, err)
		return e
	}
	want := func(names string) {
		t.Helper()
		var left []string
		found, _ := filepath.Glob(filepath.Join(c.Dir, "*", "data"))
		for _, file := range found {
			left = append(left, filepath.Base(filepath.Dir(file)))
		}
		if strings.Join(left, " ") != names {
			t.Errorf("left %v, want %s", left, names)
		}
	}
	held := get("a")
	get("b").Release()
	get("c").Release()
	for i, name := range []string{"a", "b", "c"} {
		testenv.Check(t, os.Chtimes(filepath.Join(c.Dir, name+doneSuffix), time.Time{}, time.Unix(int64(i+1), 0)))
	}
	testenv.Write(t, c.Dir, map[string]string{"half/data": "", ".locks/half.use": ""})
	get("b").Release()
	get("d").Release()
	want("a b d")
	c.Trim(0)
	want("a")
	held.Release()
	c.Trim(0)
	want("")
}

func TestTrimLeavesFoldersThatAreNoEntries(t *testing.T) {
	c := &Cache{Dir: t.TempDir()}
	testenv.Write(t, c.Dir, map[string]string{"photos/a": ""})
	c.Trim(0)
	_, err := os.Stat(filepath.Join(c.Dir, "photos", "a"))
	testenv.Check(t, err)
}

func TestKeepsTheLastOfAKind(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), MaxBytes: 1 << 30}
	for i, name := range []string{"other", "h-held", "h-old", "h-new"} {
		e, err := c.Get(t.Context(), name, fill)
		testenv.Check(t, errors.Join(err, os.Chtimes(e.Dir+doneSuffix, time.Time{}, time.Unix(int64(i+1), 0))))
		if name == "h-held" {
			defer e.Release()
		} else {
			e.Release()
		}
	}
	c.Keep("h-", 1)
	if left := c.list(); len(left) != 3 || left[0].name != "other" || left[1].name != "h-held" || left[2].name != "h-new" {
		t.Errorf("left %v", left)
	}
}
