package results

import (
	"runtime/debug"
	"sync"
)

// slab hands out slices of ever larger blocks. What a scorecard keeps must not lie scattered among the garbage of
// scoring, which is forty times as much: one kept slice would hold a whole span of the heap.
type slab[T any] struct{ block []T }

const maxBlock = 1 << 14

// take returns n zero values.
func (s *slab[T]) take(n int) []T {
	if cap(s.block)-len(s.block) < n {
		s.block = make([]T, 0, max(n, min(2*cap(s.block), maxBlock)))
	}
	from := len(s.block)
	s.block = s.block[:from+n]
	return s.block[from : from+n : from+n]
}

// While a reader has met manyJobs, the heap may outgrow what is in use by tightPercent, where Go would let it double.
const (
	manyJobs     = 600_000
	tightPercent = 30
)

// tight counts those readers, and has the collector's setting from before the first.
var tight struct {
	sync.Mutex
	readers, percent int
}

// pacer counts the jobs that one reader of a run has met.
type pacer int

func (p *pacer) add(jobs int) {
	before := *p
	*p += pacer(jobs)
	if before >= manyJobs || *p < manyJobs {
		return
	}
	tight.Lock()
	defer tight.Unlock()
	tight.readers++
	if tight.readers == 1 {
		tight.percent = debug.SetGCPercent(tightPercent)
		debug.SetGCPercent(min(tightPercent, tight.percent)) // GOGC may be lower, or off
	}
}

func (p *pacer) end() {
	if *p < manyJobs {
		return
	}
	tight.Lock()
	defer tight.Unlock()
	tight.readers--
	if tight.readers == 0 {
		debug.SetGCPercent(tight.percent)
	}
}
