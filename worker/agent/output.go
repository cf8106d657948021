package agent

import (
	"bytes"
	"slices"
	"sync"
	"time"

	"assay/internal/transcript"
	"assay/worker/sandbox"
)

// output is what one process of the CLI prints. It is safe for concurrent use.
type output struct {
	kept sandbox.Capped

	mu   sync.Mutex
	read *transcript.Transcript
	// active is when it last printed something.
	active time.Time
	frozen bool
}

func newOutput(f transcript.Format) *output {
	return &output{kept: sandbox.Capped{Limit: sandbox.MaxOutput}, read: transcript.New(f), active: time.Now()}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.active = time.Now()
	if !o.frozen && !o.kept.Cut() {
		_, _ = o.kept.Write(data)
		_, _ = o.read.Write(data)
	}
	return len(data), nil
}

// freeze drops all further output. While the box is being killed, the CLI may yet report that its servers died.
func (o *output) freeze() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.frozen = true
}

// with calls fn while nothing is written.
func (o *output) with(fn func(*transcript.Transcript)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fn(o.read)
}

// hasAnswers reports whether the CLI has started, and has printed the results of the calls.
func (o *output) hasAnswers(calls []string) (has bool) {
	o.with(func(t *transcript.Transcript) { has = t.Started() && t.HasAnswers(calls) })
	return has
}

// all returns the rollout's transcript up to its last whole line, given that of its earlier segments.
func (o *output) all(earlier []byte) []byte {
	data := o.kept.Bytes()
	return slices.Concat(earlier, data[:bytes.LastIndexByte(data, '\n')+1])
}
