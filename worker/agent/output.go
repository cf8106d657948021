package agent

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"assay/internal/agentcli/cli"
	"assay/internal/transcript"
	"assay/worker/sandbox"
)

// output is what one process of the CLI prints, with the worker's notes. It is safe for concurrent use.
type output struct {
	kept   sandbox.Capped
	traits cli.Traits

	mu   sync.Mutex
	read *transcript.Transcript
	// line is the one that is being printed.
	line []byte
	// active is when it last printed something.
	active time.Time
	frozen bool
}

func newOutput(c cli.CLI) *output {
	return &output{kept: sandbox.Capped{Limit: sandbox.MaxOutput}, traits: c.Traits(), read: transcript.New(c), active: time.Now()}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.active = time.Now()
	for piece := range bytes.Lines(data) {
		o.line = append(o.line, piece...)
		if piece[len(piece)-1] == '\n' || len(o.line) > sandbox.MaxOutput {
			o.endLine()
		}
	}
	return len(data), nil
}

func (o *output) endLine() {
	if o.traits.Terse {
		o.add(transcript.Note{At: o.active.UTC()}.Line())
	}
	if o.traits.Noise == nil || !o.traits.Noise(o.line) {
		o.add(o.line)
	}
	o.line = nil
}

func (o *output) add(line []byte) {
	if !o.frozen && !o.kept.Cut() {
		_, _ = o.kept.Write(line)
		_, _ = o.read.Write(line)
	}
}

// flush takes in a last line that has no newline.
func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if json.Valid(o.line) {
		o.line = append(o.line, '\n')
		o.endLine()
	}
}

func (o *output) note(n transcript.Note) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.add(n.Line())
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

// settle is how long a CLI whose calls cannot be matched with a request's must be silent before all its output counts as read.
const settle = 200 * time.Millisecond

// hasAnswers reports whether the CLI has started, and has printed the results of the calls.
func (o *output) hasAnswers(calls []string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.traits.Terse {
		return o.read.Session != "" && time.Since(o.active) > settle
	}
	return (o.read.Started() || !o.traits.Announces) && o.read.HasAnswers(calls)
}

// all returns the rollout's transcript up to its last whole line, given that of its earlier segments.
func (o *output) all(earlier []byte) []byte {
	data := o.kept.Bytes()
	return slices.Concat(earlier, data[:bytes.LastIndexByte(data, '\n')+1])
}
