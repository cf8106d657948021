package worker

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestMemoryBoundsTheSlots(t *testing.T) {
	const gigabyte = 1 << 30
	m := readMemory(fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  8388608 kB\nMemFree: 1 kB\n\nMemAvailable:   3145728 kB\n")}})
	for name, c := range map[string]struct{ got, want int }{
		"idle":                   {m.slots(gigabyte, 0), 3},
		"beside running jobs":    {m.slots(gigabyte, 2), 5},
		"before they have grown": {m.slots(gigabyte, 7), 8},
		"too small for one":      {m.slots(16*gigabyte, 0), 1},
		"unknown":                {readMemory(fstest.MapFS{}).slots(gigabyte, 0), math.MaxInt},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d slots, want %d", name, c.got, c.want)
		}
	}
}
