// Package meter measures the time and memory of commands in any sandbox. No container engine tells one
// command's memory, so the worker's own program is mounted in the box, and starts each command there.
package meter

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"assay/internal/files"
	"assay/proto"
	"assay/worker/cache"
	"assay/worker/sandbox"
)

// program is the name under which this program is the meter.
const program = "assay-meter"

// reading is what the meter writes once its command has ended.
type reading struct {
	PeakBytes int64
	Ran       time.Duration
}

// Meter is a copy of this program for boxes to mount.
type Meter struct{ entry *cache.Entry }

// Open returns the meter. Release it.
func Open(ctx context.Context, c *cache.Cache) (*Meter, error) {
	self, err := os.Open(ownProgram())
	if err != nil {
		return nil, err
	}
	defer self.Close()
	info, err := self.Stat()
	if err != nil {
		return nil, err
	}
	entry, err := c.Get(ctx, "meter-"+proto.Hash(fmt.Sprint(info.Size(), info.ModTime().UnixNano()))[:20], func(dir string) error {
		// A child that is forked while the copy is open for writing would make it fail to start.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		copied, err := os.OpenFile(filepath.Join(dir, program), os.O_CREATE|os.O_WRONLY, 0o755)
		if err != nil {
			return err
		}
		_, err = io.Copy(copied, self)
		return errors.Join(err, copied.Close(), files.WriteProtect(dir))
	})
	if err != nil {
		return nil, fmt.Errorf("copy the meter: %w", err)
	}
	return &Meter{entry}, nil
}

// Release lets the cache remove the meter.
func (m *Meter) Release() { m.entry.Release() }

// Mount shows the meter in a box, read-only.
func (m *Meter) Mount() sandbox.Mount { return sandbox.Mount{Host: m.entry.Dir, Name: "meter"} }

// Box is a box whose commands are metered. One goroutine uses it at a time.
type Box struct {
	sandbox.Box
	// Problem is why the meter does not run in this box, as in an image for another system.
	Problem error

	path string
	dir  sandbox.Dir
	// peak is over the commands since it was last taken, and unknown says that one of them had none.
	peak    int64
	unknown bool
}

// Attach meters a box that has the meter's mount.
func (m *Meter) Attach(ctx context.Context, box sandbox.Box, dir sandbox.Dir) *Box {
	b := &Box{Box: box, path: box.Path(filepath.Join(m.entry.Dir, program)), dir: dir}
	if runtime.GOOS != "linux" {
		b.path = "" // the process sandbox's own figure serves there
		return b
	}
	r, err := sandbox.Run(ctx, b, sandbox.Cmd{Argv: []string{"/bin/sh", "-c", ":"}}, time.Minute)
	if err == nil && r.PeakBytes == 0 {
		err = errors.New(r.Describe())
	}
	b.Problem = err
	b.TakePeak(ctx)
	return b
}

// Start implements [sandbox.Box]. A command with an input is a server, whose memory is read while it lives.
func (b *Box) Start(ctx context.Context, cmd sandbox.Cmd) (sandbox.Process, error) {
	if cmd.Stdin != nil {
		return b.Box.Start(ctx, cmd)
	}
	p := &process{box: b}
	if b.path != "" && b.Problem == nil {
		p.file = ".meter-" + rand.Text()
		cmd.Argv = append([]string{b.path, b.Path(filepath.Join(b.dir.Temp(), p.file))}, cmd.Argv...)
	}
	var err error
	p.Process, err = b.Box.Start(ctx, cmd)
	return p, err
}

// TakePeak returns the most resident memory that any one process has held since the last call, or 0 if that is unknown.
func (b *Box) TakePeak(ctx context.Context) int64 {
	peak, unknown := b.peak, b.unknown
	b.peak, b.unknown = 0, false
	peak = max(peak, b.TakeResident(ctx))
	if unknown {
		return 0
	}
	return peak
}

type process struct {
	sandbox.Process
	box  *Box
	file string
}

func (p *process) Wait() (sandbox.Exit, error) {
	exit, err := p.Process.Wait()
	if p.box.path != "" {
		r := p.read()
		exit.PeakBytes = r.PeakBytes
		if r.Ran > 0 {
			exit.Ran = r.Ran
		}
	}
	p.box.peak, p.box.unknown = max(p.box.peak, exit.PeakBytes), p.box.unknown || exit.PeakBytes <= 0
	return exit, err
}

// read takes the reading from a folder that the subject can write, so it leaves that by no link and waits on no pipe.
func (p *process) read() (r reading) {
	root, err := os.OpenRoot(p.box.dir.Temp())
	if err != nil {
		return r
	}
	defer root.Close()
	file, err := root.OpenFile(p.file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return r
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		_ = json.NewDecoder(io.LimitReader(file, 1<<10)).Decode(&r)
	}
	_ = root.Remove(p.file)
	return r
}
