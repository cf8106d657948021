package docker

import (
	"bytes"
	"io"
	"time"
)

// The bytes by which launch.sh says what became of a command.
const (
	started     = 'Y'
	noProgram   = 'N'
	outOfMemory = 'M'
)

// frame passes on a command's standard output without what launch.sh put around it: one byte
// before, and after it a zero byte, a random mark and perhaps one more byte. The times between them
// leave out the engine's own, which is tens of milliseconds, or seconds if a child holds the pipes.
type frame struct {
	to   io.Writer
	mark []byte

	first, last  byte
	began, ended time.Time
	// held is output that may be the start of the mark, or else the engine's complaint.
	held []byte
}

func (f *frame) Write(p []byte) (int, error) {
	data := p
	if f.began.IsZero() && len(data) > 0 {
		f.first, f.began = data[0], time.Now()
		if f.first == started {
			data = data[1:]
		}
	}
	switch {
	case f.first != started:
		f.held = append(f.held, data[:min(len(data), 1000-len(f.held))]...)
	case f.ended.IsZero():
		f.pass(data)
	case f.last == 0 && len(data) > 0:
		f.last = data[0]
	}
	return len(p), nil
}

func (f *frame) pass(data []byte) {
	if len(f.held) > 0 {
		data, f.held = append(f.held, data...), nil
	}
	if before, after, found := bytes.Cut(data, f.mark); found {
		data, f.ended = before, time.Now()
		_, _ = f.Write(after)
	} else if i := bytes.LastIndexByte(data, 0); i >= 0 && bytes.HasPrefix(f.mark, data[i:]) {
		data, f.held = data[:i], bytes.Clone(data[i:])
	}
	if len(data) > 0 {
		_, _ = f.to.Write(data) // a reader that has left must not stop the command
	}
}
