// Package soundness decides whether the machine let an attempt run undisturbed from its start to its end: the worker
// ran, the disk had room, its folders were there and the sandbox lived. Nothing of an unsound attempt may be kept as
// an answer, a checkpoint or a cache entry.
//
// The functions that take a context act on the attempt that it belongs to, and do nothing outside one.
package soundness

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"
)

// The kinds of fault, as the reason of a lost attempt.
const (
	ReasonStoodStill    = "interrupted"
	ReasonDiskFull      = "disk-full"
	ReasonFolderMissing = "folder-missing"
	ReasonSandboxDied   = "sandbox-died"
)

// Fault is what the machine did to an attempt.
type Fault struct{ Reason, Detail string }

func (f *Fault) Error() string { return f.Detail }

// Watch follows one attempt.
type Watch struct {
	monitor *Monitor
	cancel  context.CancelCauseFunc
	began   time.Time
	// stoodBefore is how long the worker had stood still when the attempt began.
	stoodBefore time.Duration

	mu    sync.Mutex
	fault *Fault
	// needed are open, so that nothing made later under the same name can pass for one of them.
	needed map[*os.File]bool
	ended  bool
}

type watchKey struct{}

func watchOf(ctx context.Context) *Watch {
	w, _ := ctx.Value(watchKey{}).(*Watch)
	return w
}

// report keeps the first fault, and interrupts the attempt.
func (w *Watch) report(f *Fault) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f != nil && w.fault == nil {
		w.fault = f
		w.cancel(f)
	}
}

// check looks at the machine once more, since its caller may run before the monitor does.
func (w *Watch) check() *Fault {
	w.monitor.beat()
	w.report(w.monitor.fullDisk())
	w.mu.Lock()
	var missing *Fault
	for file := range w.needed {
		missing = removed(file)
		if missing != nil {
			break
		}
	}
	w.mu.Unlock()
	w.report(missing)
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.fault
}

// End stops watching, and returns the attempt's fault or nil. If the attempt was timed by a clock that
// does not leave out short stops, those make it unsound too once they are a tenth of its time.
func (w *Watch) End(timed bool) *Fault {
	if stood := w.monitor.beat() - w.stoodBefore; timed && stood > time.Since(w.began)/10 {
		w.report(stoodStill(stood))
	}
	fault := w.check()
	w.monitor.forget(w)
	w.cancel(nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	for file := range w.needed {
		file.Close()
	}
	w.needed, w.ended = nil, true
	return fault
}

func missing(path string) *Fault {
	return &Fault{ReasonFolderMissing, fmt.Sprintf("%s was removed while the job ran", path)}
}

func removed(file *os.File) *Fault {
	was, wasErr := file.Stat()
	is, isErr := os.Stat(file.Name())
	if wasErr != nil || isErr != nil || !os.SameFile(was, is) {
		return missing(file.Name())
	}
	return nil
}

// Needs notes that the attempt relies on files or folders, which exist, until release is called.
func Needs(ctx context.Context, paths ...string) (release func()) {
	w := watchOf(ctx)
	if w == nil {
		return func() {}
	}
	var files []*os.File
	for _, path := range paths {
		file, err := os.Open(path)
		if os.IsNotExist(err) {
			w.report(missing(path))
		} else if err == nil && w.add(file) {
			files = append(files, file)
		}
	}
	return func() {
		for _, file := range files {
			w.report(w.drop(file))
		}
	}
}

func (w *Watch) add(file *os.File) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ended {
		file.Close()
		return false
	}
	w.needed[file] = true
	return true
}

func (w *Watch) drop(file *os.File) *Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.needed[file] {
		return nil
	}
	delete(w.needed, file)
	defer file.Close()
	return removed(file)
}

// Check returns a [*Fault] if the attempt has been unsound at any time so far. Call it after making something and before keeping it.
func Check(ctx context.Context) error {
	if w := watchOf(ctx); w != nil {
		if fault := w.check(); fault != nil {
			return fault
		}
	}
	return nil
}

// Report makes the attempt unsound, for a fault that only its caller can see.
func Report(ctx context.Context, f *Fault) {
	if w := watchOf(ctx); w != nil {
		w.report(f)
	}
}

// Clock returns a clock that stands still whenever the worker does. Only its differences mean anything.
func Clock(ctx context.Context) func() time.Time {
	w := watchOf(ctx)
	if w == nil {
		return time.Now
	}
	return func() time.Time {
		stood := w.monitor.beat()
		return time.Now().Add(-stood)
	}
}
