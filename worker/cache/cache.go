// Package cache keeps what a worker can build again: checkouts, set-up tools, restores and indexes.
// Several workers may share one folder.
package cache

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/files"
	"assay/internal/flock"
	"assay/worker/soundness"
)

// Cache is a folder of entries, each built once and then only read.
type Cache struct {
	Dir string
	// MaxBytes caps its size: beyond it, the entries unused for longest are removed.
	MaxBytes int64
	// Failures are for callers whose builds are too costly to repeat for each job.
	Failures Failures
}

// Entry is a built folder. It is not removed before it is released.
type Entry struct {
	Dir string
	// Built says that this call built it.
	Built bool
	use   *flock.Lock
	// unneeded tells the attempt's watch that the folder may go.
	unneeded func()
}

// Release lets the entry be removed.
func (e *Entry) Release() {
	e.unneeded()
	e.use.Release()
}

// An entry is complete once this file stands beside it. It contains the size, and its time is the last use.
const doneSuffix = ".done"

// Get returns the named entry, calling build to fill its folder if nobody has. The folder is built
// in its final place, since tools write their own location into what they install.
func (c *Cache) Get(ctx context.Context, name string, build func(dir string) error) (*Entry, error) {
	return c.get(ctx, name, build, func(dir string) (int64, error) { return files.Size(dir), nil })
}

// GetShared is [Cache.Get] for an entry that has many files in common with others. Equal files are stored once, so
// they are write-protected and do not keep their times.
func (c *Cache) GetShared(ctx context.Context, name string, build func(dir string) error) (*Entry, error) {
	return c.get(ctx, name, build, c.share)
}

// finisher completes a built folder, and returns the bytes that it alone takes.
type finisher func(dir string) (int64, error)

func (c *Cache) get(ctx context.Context, name string, build func(dir string) error, finish finisher) (*Entry, error) {
	use, err := flock.Take(ctx, c.lock(name, "use"), flock.Shared)
	if err != nil {
		return nil, err
	}
	e := &Entry{Dir: filepath.Join(c.Dir, name), use: use}
	if !touch(e.Dir) {
		if err := c.build(ctx, name, e, build, finish); err != nil {
			use.Release()
			return nil, err
		}
	}
	e.unneeded = soundness.Needs(ctx, e.Dir)
	if e.Built {
		c.Trim(c.MaxBytes)
	}
	return e, nil
}

func (c *Cache) lock(name, purpose string) string {
	return filepath.Join(c.Dir, ".locks", name+"."+purpose)
}

// touch notes a use of an entry, and reports whether it is complete.
func touch(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil && os.Chtimes(dir+doneSuffix, time.Time{}, time.Now()) == nil
}

func (c *Cache) build(ctx context.Context, name string, e *Entry, build func(string) error, finish finisher) error {
	turn, err := flock.Take(ctx, c.lock(name, "build"), flock.Exclusive)
	if err != nil {
		return err
	}
	defer turn.Release()
	if touch(e.Dir) {
		return nil
	}
	if err := errors.Join(files.Remove(e.Dir+doneSuffix), files.Remove(e.Dir), os.MkdirAll(e.Dir, 0o755)); err != nil {
		return err
	}
	// A tool may carry on past a full disk, and what it built would then spoil every later job.
	release := soundness.Needs(ctx, e.Dir)
	err = cmp.Or(build(e.Dir), soundness.Check(ctx))
	release()
	var size int64
	if err == nil {
		size, err = finish(e.Dir)
	}
	if err != nil {
		_ = files.Remove(e.Dir)
		return err
	}
	e.Built = true
	return os.WriteFile(e.Dir+doneSuffix, []byte(strconv.FormatInt(size, 10)), 0o600)
}

// Trim removes entries that are not in use, least recently used first, until the rest fit in
// maxBytes. It also removes what a killed worker left half built.
func (c *Cache) Trim(maxBytes int64) { c.evict(func(total int64) bool { return total > maxBytes }) }

// Keep removes the entries whose names have a prefix, but for those in use and the n that were used last.
func (c *Cache) Keep(prefix string, n int) {
	all := slices.DeleteFunc(c.list(), func(s stored) bool { return !strings.HasPrefix(s.name, prefix) })
	for _, s := range all[:max(0, len(all)-n)] {
		c.remove(s.name)
	}
}

// evict removes entries while tooMuch is true for the size of the rest.
func (c *Cache) evict(tooMuch func(total int64) bool) {
	all, shared := c.list(), c.prune()
	var total int64
	for _, s := range all {
		total += s.size
	}
	for _, s := range all {
		if (s.used.IsZero() || tooMuch(total+shared)) && c.remove(s.name) {
			total, shared = total-s.size, c.prune()
		}
	}
}

// stored is an entry on disk. One that is not complete was never used.
type stored struct {
	name string
	size int64
	used time.Time
}

// list returns the entries, least recently used first.
func (c *Cache) list() (all []stored) {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if !entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		s, done := stored{name: entry.Name()}, filepath.Join(c.Dir, entry.Name()+doneSuffix)
		if info, err := os.Stat(done); err == nil {
			text, _ := os.ReadFile(done)
			s.size, _ = strconv.ParseInt(string(text), 10, 64)
			s.used = info.ModTime()
		} else if _, err := os.Stat(c.lock(s.name, "use")); err != nil {
			continue // not an entry: the folder may be a whole disk
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b stored) int { return a.used.Compare(b.used) })
	return all
}

func (c *Cache) remove(name string) bool {
	unused, _ := flock.Try(c.lock(name, "use"), flock.Exclusive)
	if unused == nil {
		return false
	}
	defer unused.Release()
	dir := filepath.Join(c.Dir, name)
	if err := os.Remove(dir + doneSuffix); err != nil && !os.IsNotExist(err) {
		return false
	}
	return files.Remove(dir) == nil
}
