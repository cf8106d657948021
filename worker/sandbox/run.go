package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// MaxOutput is how much of a subject's output is kept.
const MaxOutput = 64 << 20

// maxStderr is the part of MaxOutput that goes to standard error.
const maxStderr = 1 << 20

// Result is a finished command.
type Result struct {
	Exit
	Stdout, Stderr []byte
	// Truncated says that standard output went beyond the limit.
	Truncated bool
	// TimedOut says that the command was killed at its time limit, and the box with it.
	TimedOut bool
	Elapsed  time.Duration
}

// Run runs a command to its end and collects its output. If time runs out or ctx ends, it closes the box.
func Run(ctx context.Context, box Box, cmd Cmd, timeout time.Duration) (Result, error) {
	stdout, stderr := &Capped{Limit: MaxOutput}, &Capped{Limit: maxStderr}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	began := time.Now()
	process, err := box.Start(ctx, cmd)
	if err != nil {
		return Result{}, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = box.Close() })
	exit, err := process.Wait()
	r := Result{
		Exit: exit, Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Truncated: stdout.Cut(), Elapsed: cmp.Or(exit.Ran, time.Since(began)),
	}
	if !spare() {
		r.TimedOut, err = ctx.Err() == nil, box.Close()
	}
	if ctx.Err() != nil {
		return r, context.Cause(ctx)
	}
	return r, err
}

// Describe says how a command ended, with the last of what it printed.
func (r Result) Describe() string {
	how := fmt.Sprintf("exit status %d", r.Code)
	switch {
	case r.TimedOut:
		how = fmt.Sprintf("no end after %s", r.Elapsed.Round(100*time.Millisecond))
	case r.OutOfMemory:
		how = "out of memory"
	}
	said := bytes.TrimSpace(r.Stderr)
	if len(said) == 0 {
		said = bytes.TrimSpace(r.Stdout)
	}
	if len(said) == 0 {
		return how
	}
	return how + ": " + strings.ToValidUTF8(string(said[max(0, len(said)-600):]), "")
}

// Capped is a buffer that keeps the first Limit bytes and swallows the rest. It is safe for concurrent use.
type Capped struct {
	Limit int

	mu   sync.Mutex
	data []byte
	cut  bool
}

func (c *Capped) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	room := c.Limit - len(c.data)
	c.data, c.cut = append(c.data, p[:min(room, len(p))]...), c.cut || len(p) > room
	return len(p), nil
}

// Bytes returns what is kept so far.
func (c *Capped) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.data[:len(c.data):len(c.data)]
}

// Cut reports whether anything was swallowed.
func (c *Capped) Cut() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cut
}
