package cache

import (
	"os"
	"testing"

	"assay/internal/testenv"
)

func TestReserveTakesWhatIsNotInUse(t *testing.T) {
	c := &Cache{Dir: t.TempDir(), MaxBytes: 1 << 30}
	idle, err := c.Get(t.Context(), "idle", fill)
	testenv.Check(t, err)
	idle.Release()
	busy, err := c.Get(t.Context(), "busy", fill)
	testenv.Check(t, err)
	defer busy.Release()
	kept := func(bytes int64) (short, idleKept, busyKept bool) {
		r := &Reserve{Cache: c, Bytes: bytes}
		short = r.Shortage() != ""
		r.trimming.Lock()
		defer r.trimming.Unlock()
		_, idleErr := os.Stat(idle.Dir)
		_, busyErr := os.Stat(busy.Dir)
		return short, idleErr == nil, busyErr == nil
	}
	if short, idle, busy := kept(1); short || !idle || !busy {
		t.Errorf("with room: short %t, idle kept %t, busy kept %t", short, idle, busy)
	}
	if short, idle, busy := kept(1 << 60); !short || idle || !busy {
		t.Errorf("without room: short %t, idle kept %t, busy kept %t", short, idle, busy)
	}
}
