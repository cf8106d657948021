package soundness

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reasonOf(f *Fault) string {
	if f == nil {
		return ""
	}
	return f.Reason
}

func TestStops(t *testing.T) {
	for _, c := range []struct {
		name        string
		stop, took  time.Duration
		timed       bool
		want        string
		wantLeftOut bool
	}{
		{name: "a busy machine", stop: 0, timed: true},
		{name: "a short stop is left out of the clock", stop: 2 * time.Second, wantLeftOut: true},
		{name: "a short stop spoils a short timing", stop: 2 * time.Second, timed: true, want: ReasonStoodStill, wantLeftOut: true},
		{name: "a short stop is little in a long timing", stop: 2 * time.Second, took: time.Hour, timed: true, wantLeftOut: true},
		{name: "a long stop", stop: time.Minute, took: time.Hour, want: ReasonStoodStill, wantLeftOut: true},
	} {
		m := new(Monitor)
		ctx, w := m.Begin(t.Context())
		w.began = w.began.Add(-c.took)
		if c.stop > 0 {
			m.setLastBeat(time.Now().Add(-c.stop))
		}
		now := Clock(ctx)()
		m.setLastBeat(time.Time{})
		if leftOut := c.stop > 0 && time.Since(now) >= c.stop; leftOut != c.wantLeftOut {
			t.Errorf("%s: left out of the clock: %t", c.name, leftOut)
		}
		if got := reasonOf(w.End(c.timed)); got != c.want {
			t.Errorf("%s: the fault is %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAStopBeforeTheAttemptIsNotItsOwn(t *testing.T) {
	m := new(Monitor)
	m.setLastBeat(time.Now().Add(-time.Minute))
	_, w := m.Begin(t.Context())
	m.setLastBeat(time.Time{})
	if fault := w.End(true); fault != nil {
		t.Error(fault)
	}
}

func TestAFaultOutlastsItsCause(t *testing.T) {
	m := &Monitor{Dirs: []string{t.TempDir()}}
	ctx, w := m.Begin(t.Context())
	check(t, Check(ctx))
	m.MinFree = 1 << 62
	m.Report(m.fullDisk())
	m.MinFree = 0
	if fault := new(Fault); !errors.As(context.Cause(ctx), &fault) || Check(ctx) == nil || reasonOf(w.End(false)) != ReasonDiskFull {
		t.Errorf("the attempt ended with %v", context.Cause(ctx))
	}
	_, next := m.Begin(t.Context())
	if fault := next.End(false); fault != nil {
		t.Errorf("the next attempt has the fault %v", fault)
	}
}

func TestFolders(t *testing.T) {
	for name, c := range map[string]struct {
		do   func(dir string, release func())
		want string
	}{
		"left alone":             {func(string, func()) {}, ""},
		"removed after release":  {func(dir string, release func()) { release(); os.Remove(dir) }, ""},
		"removed":                {func(dir string, _ func()) { os.Remove(dir) }, ReasonFolderMissing},
		"removed before release": {func(dir string, release func()) { os.Remove(dir); release() }, ReasonFolderMissing},
		"made anew":              {func(dir string, _ func()) { os.Remove(dir); check(t, os.Mkdir(dir, 0o700)) }, ReasonFolderMissing},
		"its parent is removed":  {func(dir string, release func()) { release(); os.RemoveAll(filepath.Dir(dir)) }, ReasonFolderMissing},
	} {
		scratch := filepath.Join(t.TempDir(), "scratch")
		ctx, w := (&Monitor{Dirs: []string{scratch}}).Begin(t.Context())
		dir := filepath.Join(scratch, "job")
		check(t, os.Mkdir(dir, 0o700))
		c.do(dir, Needs(ctx, dir))
		if got := reasonOf(w.End(false)); got != c.want {
			t.Errorf("%s: the fault is %q, want %q", name, got, c.want)
		}
	}
}
