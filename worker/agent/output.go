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
	read transcript.Transcript
	// active is when it last printed something.
	active time.Time
	frozen bool
}

func newOutput() *output {
	return &output{kept: sandbox.Capped{Limit: sandbox.MaxOutput}, active: time.Now()}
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
	fn(&o.read)
}

// lines returns the whole lines so far.
func (o *output) lines() []byte {
	data := o.kept.Bytes()
	return data[:bytes.LastIndexByte(data, '\n')+1]
}

// all returns the rollout's transcript, given that of its earlier segments.
func (o *output) all(earlier []byte) []byte { return slices.Concat(earlier, o.lines()) }
