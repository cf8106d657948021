package results

import (
	"runtime/debug"
	"testing"
)

func TestLastLargeReaderRestoresTheCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(150))
	expect := func(want int) {
		t.Helper()
		if got := debug.SetGCPercent(want); got != want {
			t.Errorf("the collector is at %d%%, want %d%%", got, want)
		}
	}
	var small, first, second pacer
	small.add(manyJobs - 1)
	expect(150)
	first.add(manyJobs)
	first.add(1)
	second.add(manyJobs)
	small.end()
	first.end()
	expect(tightPercent)
	second.end()
	expect(150)
}
