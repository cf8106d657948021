package flock_test

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"testing"

	"assay/internal/flock"
)

func TestLocksExcludeEachOtherWithinAProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "lock")
	try := func(mode flock.Mode, free bool) *flock.Lock {
		t.Helper()
		lock, err := flock.Try(path, mode)
		if err != nil || (lock != nil) != free {
			t.Fatalf("got %v, %v; want free to be %t", lock, err, free)
		}
		return lock
	}
	first, second := try(flock.Shared, true), try(flock.Shared, true)
	first.Release()
	try(flock.Exclusive, false)
	second.Release()
	defer try(flock.Exclusive, true).Release()
	try(flock.Shared, false)

	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(io.EOF)
	if _, err := flock.Take(ctx, path, flock.Shared); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the context's cause", err)
	}
}
