package cache

import (
	"maps"
	"sync"
	"time"
)

// failureLife keeps a worker that runs for months from collecting failures without end.
const failureLife = 24 * time.Hour

// Failures remembers, in this process, the builds that failed. It is safe for concurrent use.
type Failures struct {
	mu    sync.Mutex
	byKey map[string]Failure
}

// Failure is how often a build has failed, and why it last did.
type Failure struct {
	Times int
	Err   error
	at    time.Time
}

// Of returns the failure of a build, which is zero if it has had none.
func (f *Failures) Of(key string) Failure {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byKey[key]
}

// Add notes that a build has failed once more.
func (f *Failures) Add(key string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byKey == nil {
		f.byKey = map[string]Failure{}
	}
	maps.DeleteFunc(f.byKey, func(_ string, old Failure) bool { return time.Since(old.at) > failureLife })
	f.byKey[key] = Failure{f.byKey[key].Times + 1, err, time.Now()}
}
