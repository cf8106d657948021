// Package flock locks files between processes. A lock ends with its process, however that ends.
package flock

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Mode is how a lock is taken.
type Mode int

// A file may have many shared locks, or one exclusive lock.
const (
	Shared Mode = iota + 1
	Exclusive
)

// Lock is a taken lock. Two locks on one file exclude each other within a process too.
type Lock struct{ file *flock.Flock }

// Try takes the lock if it is free, and returns nil if it is not. It creates the file and its folder.
func Try(path string, mode Mode) (*Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	try := file.TryLock
	if mode == Shared {
		try = file.TryRLock
	}
	if locked, err := try(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	} else if !locked {
		return nil, nil
	}
	return &Lock{file}, nil
}

// Take waits for the lock.
func Take(ctx context.Context, path string, mode Mode) (*Lock, error) {
	for wait := time.Millisecond; ; wait = min(2*wait, 50*time.Millisecond) {
		if lock, err := Try(path, mode); lock != nil || err != nil {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// Release frees the lock.
func (l *Lock) Release() { _ = l.file.Unlock() }
