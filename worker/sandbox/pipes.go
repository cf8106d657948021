package sandbox

import (
	"cmp"
	"io"
	"os"
	"syscall"
	"time"
)

// pipeEnds are the ends of a command's pipes that one side holds.
type pipeEnds struct {
	files []*os.File
	err   error
}

func (e *pipeEnds) close() {
	for _, f := range e.files {
		_ = f.Close()
	}
}

type pipePair struct{ ours, theirs *os.File }

// pipe opens a pipe to or from a command. A failure is left in ours.err.
func pipe(ours, theirs *pipeEnds, weWrite bool) pipePair {
	r, w, err := os.Pipe()
	p := pipePair{r, w}
	if weWrite {
		p = pipePair{w, r}
	}
	ours.files, theirs.files, ours.err = append(ours.files, p.ours), append(theirs.files, p.theirs), cmp.Or(ours.err, err)
	return p
}

// drain copies a command's output. It cannot wait for the end of the pipe, which a daemon may hold open.
type drain struct {
	from *os.File
	to   io.Writer
	done chan struct{}
}

func startDrain(from *os.File, to io.Writer) *drain {
	if to == nil {
		to = io.Discard
	}
	d := &drain{from, to, make(chan struct{})}
	go func() {
		defer close(d.done)
		_, _ = io.Copy(struct{ io.Writer }{d.to}, struct{ io.Reader }{d.from})
	}()
	return d
}

// largestPipe is the most that a pipe can be made to hold.
const largestPipe = 1 << 20

// finish is called after the command has ended, when all that it wrote is copied or in the pipe.
func (d *drain) finish() {
	_ = d.from.SetReadDeadline(time.Now())
	<-d.done
	if raw, err := d.from.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			buf := make([]byte, 64<<10)
			for total := 0; total < largestPipe; {
				n, _ := syscall.Read(int(fd), buf) // the descriptor does not block
				if n <= 0 {
					return
				}
				_, _ = d.to.Write(buf[:n])
				total += n
			}
		})
	}
	// What a daemon prints from now on is nobody's answer, but a closed pipe would kill it.
	_ = d.from.SetReadDeadline(time.Time{})
	go func() {
		_, _ = io.Copy(io.Discard, d.from)
		_ = d.from.Close()
	}()
}
