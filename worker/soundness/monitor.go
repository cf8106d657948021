package soundness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// shortStop is the shortest gap between two beats that is not put down to a busy machine.
	shortStop = time.Second
	// longStop is one that the subject's own timers and connections may not have survived.
	longStop = 5 * time.Second
	// lookEvery is short, because a program that meets a full disk often removes what it wrote.
	lookEvery = 20 * time.Millisecond
	// fewInodes is the number of free inodes under which a disk counts as full.
	fewInodes = 64
)

// FullBelow is the most that [Monitor.MinFree] should be.
const FullBelow = 32 << 20

// Monitor watches the machine for all of a worker's attempts. The zero value watches no disk.
type Monitor struct {
	// Dirs are the folders that attempts write in, and MinFree the bytes under which the disk of one counts as full.
	Dirs    []string
	MinFree int64

	mu      sync.Mutex
	watches map[*Watch]bool
	// beaten is when the process last ran, or zero while nothing beats. stood is the sum of its stops.
	beaten time.Time
	stood  time.Duration
}

// Run watches until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	m.setLastBeat(time.Now())
	defer m.setLastBeat(time.Time{})
	var loops sync.WaitGroup
	// Apart, so that a slow disk does not look like a stop.
	loops.Go(func() { every(ctx, shortStop/10, func() { m.beat() }) })
	loops.Go(func() {
		every(ctx, lookEvery, func() {
			if m.watching() {
				m.Report(m.fullDisk())
			}
		})
	})
	loops.Wait()
}

func every(ctx context.Context, period time.Duration, fn func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			fn()
		}
	}
}

// Begin starts to watch an attempt. Its context ends at the first fault.
func (m *Monitor) Begin(ctx context.Context) (context.Context, *Watch) {
	w := &Watch{monitor: m, stoodBefore: m.beat(), began: time.Now(), needed: map[*os.File]bool{}}
	ctx, w.cancel = context.WithCancelCause(context.WithValue(ctx, watchKey{}, w))
	m.mu.Lock()
	if m.watches == nil {
		m.watches = map[*Watch]bool{}
	}
	m.watches[w] = true
	m.mu.Unlock()
	for _, dir := range m.Dirs {
		_ = os.MkdirAll(dir, 0o700) // if that fails, it is missing
	}
	Needs(ctx, m.Dirs...)
	w.report(m.fullDisk())
	return ctx, w
}

// Report makes every attempt that runs now unsound. A nil fault is none.
func (m *Monitor) Report(f *Fault) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reportLocked(f)
}

func (m *Monitor) reportLocked(f *Fault) {
	for w := range m.watches {
		w.report(f)
	}
}

func (m *Monitor) watching() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.watches) > 0
}

func (m *Monitor) forget(w *Watch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.watches, w)
}

func (m *Monitor) setLastBeat(t time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.beaten = t
}

// beat notices a stop since the last beat, and returns the length of all stops so far.
func (m *Monitor) beat() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.beaten.IsZero() {
		return m.stood
	}
	now := time.Now()
	// The monotonic clock stands still while a machine sleeps, so only the time of day shows that.
	gap, slept := now.Sub(m.beaten), now.Round(0).Sub(m.beaten.Round(0))
	m.beaten = now
	if gap >= shortStop {
		m.stood += gap
	}
	if longest := max(gap, slept); longest >= longStop {
		m.reportLocked(stoodStill(longest))
	}
	return m.stood
}

func stoodStill(d time.Duration) *Fault {
	return &Fault{ReasonStoodStill, fmt.Sprintf("the worker stood still for %s", d.Round(time.Second))}
}

// fullDisk asks the disks themselves. A command's own words would be no proof, since a subject can print them.
func (m *Monitor) fullDisk() *Fault {
	for _, dir := range m.Dirs {
		var disk unix.Statfs_t
		switch {
		case unix.Statfs(dir, &disk) != nil: // a missing folder is its watch's to report
		case float64(disk.Bavail)*float64(disk.Bsize) < float64(m.MinFree), disk.Files > 0 && disk.Ffree < fewInodes:
			return &Fault{ReasonDiskFull, fmt.Sprintf("the disk of %s was full", dir)}
		case errors.Is(unix.Access(dir, unix.W_OK), unix.EROFS):
			return &Fault{ReasonDiskFull, fmt.Sprintf("the disk of %s was read-only", dir)}
		}
	}
	return nil
}
