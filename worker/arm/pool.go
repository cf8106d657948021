package arm

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
)

// How long and how many sessions wait for another job on their tree.
var (
	idleLife = 3 * time.Second
	maxIdle  = 4
)

// A patient session waits out the other arms of its task, in every slot.
const patientLife = 2 * time.Minute

var maxPatient = 3 * runtime.NumCPU()

// pool keeps sessions between jobs. Its zero value is ready.
type pool struct {
	mu   sync.Mutex
	idle []*Session
	// turns lets one job at a time use a folder whose path must not change.
	turns turns
	// closing counts the sessions that their timers are closing.
	closing sync.WaitGroup
}

// take returns an idle session with the key, or nil. It closes any other that occupies the folder.
func (p *pool) take(key, folder string) *Session {
	for {
		s := p.remove(func(s *Session) bool { return s.key == key || (folder != "" && s.folder == folder) })
		if s == nil || s.key == key {
			return s
		}
		s.close()
	}
}

func (p *pool) remove(wanted func(*Session) bool) *Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, wanted)
	if i < 0 {
		return nil
	}
	s := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	if s.expiry.Stop() {
		p.closing.Done()
	}
	return s
}

func (p *pool) put(s *Session) {
	life, most := idleLife, maxIdle
	if s.patient {
		life, most = max(life, patientLife), max(most, maxPatient)
	}
	p.mu.Lock()
	p.closing.Add(1)
	s.expiry = time.AfterFunc(life, func() {
		defer p.closing.Done()
		if p.remove(func(idle *Session) bool { return idle == s }) != nil {
			s.close()
		}
	})
	p.idle = append(p.idle, s)
	p.mu.Unlock()
	if oldest := p.remove(func(*Session) bool { return len(p.idle) > most }); oldest != nil {
		oldest.close()
	}
}

// turns has one lock for each key. Its zero value is ready.
type turns struct{ busy sync.Map }

// take waits until no other job of this worker has the key, and returns what ends the turn.
func (t *turns) take(ctx context.Context, key string) (end func(), err error) {
	own := make(chan struct{})
	for {
		other, taken := t.busy.LoadOrStore(key, own)
		if !taken {
			return func() { t.busy.Delete(key); close(own) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the idle sessions. No job may be running.
func (t *Tools) Close() {
	for {
		s := t.sessions.remove(func(*Session) bool { return true })
		if s == nil {
			t.sessions.closing.Wait()
			return
		}
		s.close()
	}
}
