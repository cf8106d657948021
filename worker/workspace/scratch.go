package workspace

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"

	"assay/internal/files"
	"assay/internal/flock"
	"assay/worker/sandbox"
	"assay/worker/soundness"
)

// Scratch is a box's folder, empty at first and removed when it is closed.
// A lock beside it tells it from one that a dead worker left.
type Scratch struct {
	sandbox.Dir
	lock  *flock.Lock
	named bool
	// unneeded tells the attempt's watch that the folder may go.
	unneeded func()
}

const (
	lockSuffix  = ".lock"
	namedPrefix = "at-"
)

// Scratch returns a new folder.
func (m *Manager) Scratch(ctx context.Context) (*Scratch, error) {
	return m.scratch(ctx, strings.ToLower(rand.Text()[:12]))
}

// ScratchAt returns a folder that has the same path each time that it is asked for by this name,
// and waits while someone else has it. It is for tools that write absolute paths into their index.
func (m *Manager) ScratchAt(ctx context.Context, name string) (*Scratch, error) {
	return m.scratch(ctx, namedPrefix+name)
}

func (m *Manager) scratch(ctx context.Context, name string) (*Scratch, error) {
	dir := filepath.Join(m.ScratchDir, name)
	lock, err := flock.Take(ctx, dir+lockSuffix, flock.Exclusive)
	if err != nil {
		return nil, err
	}
	s := locked(dir, lock)
	err = files.Remove(dir)
	if err == nil {
		err = s.Create()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.unneeded = soundness.Needs(ctx, s.Work())
	return s, nil
}

func locked(dir string, lock *flock.Lock) *Scratch {
	return &Scratch{Dir: sandbox.Dir(dir), lock: lock, named: strings.HasPrefix(filepath.Base(dir), namedPrefix), unneeded: func() {}}
}

// Close removes the folder. Nothing may be running in it.
func (s *Scratch) Close() {
	s.unneeded()
	// What stays keeps its lock, and is reaped later. Another may be waiting for a named one's lock.
	if err := files.Remove(string(s.Dir)); err == nil && !s.named {
		_ = os.Remove(string(s.Dir) + lockSuffix)
	}
	s.lock.Release()
}

// Reap removes the folders that no live worker holds. One without a lock is not ours: the folder may be a whole disk.
func (m *Manager) Reap() {
	entries, _ := os.ReadDir(m.ScratchDir)
	for _, entry := range entries {
		dir := filepath.Join(m.ScratchDir, entry.Name())
		if _, err := os.Lstat(dir + lockSuffix); err != nil || !entry.IsDir() {
			continue
		}
		if lock, _ := flock.Try(dir+lockSuffix, flock.Exclusive); lock != nil {
			locked(dir, lock).Close()
		}
	}
}
