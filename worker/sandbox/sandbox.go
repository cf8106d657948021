// Package sandbox runs the subject's programs.
package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"assay/worker/soundness"
)

// Sandbox is a way to run untrusted programs.
type Sandbox interface {
	// Name is what users choose it by.
	Name() string
	// Image makes the named image ready, or the default one, and returns what identifies its contents.
	// A sandbox without images returns "".
	Image(ctx context.Context, name string) (string, error)
	// FixedPaths reports whether a program sees the same paths wherever the box's folder is on the host.
	FixedPaths() bool
	Open(ctx context.Context, spec Spec) (Box, error)
}

// Dir is a box's folder on the host. The subject can write all that is in it.
type Dir string

// Work is the workspace, where commands start.
func (d Dir) Work() string { return filepath.Join(string(d), "work") }

// Home is the subject's HOME.
func (d Dir) Home() string { return filepath.Join(string(d), "home") }

// Temp is the subject's TMPDIR.
func (d Dir) Temp() string { return filepath.Join(string(d), "tmp") }

// Create makes the three folders.
func (d Dir) Create() error {
	return errors.Join(os.MkdirAll(d.Work(), 0o755), os.MkdirAll(d.Home(), 0o755), os.MkdirAll(d.Temp(), 0o755))
}

// Spec describes a box.
type Spec struct {
	Dir Dir
	// Image is what [Sandbox.Image] returned.
	Image  string
	Mounts []Mount
	// Network opens the box to the network, which only setup and restore may ask for.
	Network bool
	// Hides, if set, picks those of the image's measured tools that the box's programs must not find.
	// The process sandbox hides this machine's tools of those names, and only from a search of PATH.
	Hides func(tool string) bool
}

// Mount shows a folder of the host inside a box.
type Mount struct {
	Host string
	// Name is the folder's last element inside a container.
	Name     string
	Writable bool
	// Borrowed says that the folder is the user's, so that its owner and its SELinux labels must stay as they are.
	Borrowed bool
}

// Listener is a [Box] that has a loopback interface of its own.
type Listener interface {
	// Listen is [Listen]. Closing the box closes the listener. If it fails before that, the attempt of ctx is unsound.
	Listen(ctx context.Context) (net.Listener, error)
}

// Listen returns a listener for a box's programs, which need no network to reach it.
// Its address is a port of 127.0.0.1 as they see it.
func Listen(ctx context.Context, box Box) (net.Listener, error) {
	if own, ok := box.(Listener); ok {
		return own.Listen(ctx)
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

// Box is one sandbox. Its commands share files, and their children live until it closes.
type Box interface {
	// Path returns how the box's programs name a host path that lies in its folder or in a mount.
	Path(host string) string
	// Start starts a command. For a program that does not exist, it or Wait fails with [ErrNoProgram].
	Start(ctx context.Context, cmd Cmd) (Process, error)
	// TakeResident returns the most resident memory that any one process which still lives has used
	// since the last call; 0 if there is none, or it is unknown.
	TakeResident(ctx context.Context) int64
	// Close kills all that runs in the box, and returns once it is dead. It may be called more than once.
	Close() error
}

// ErrNoProgram is wrapped by the error for a command whose program is not in the box.
var ErrNoProgram = errors.New("no such program")

// Cmd is a command. No shell reads it.
type Cmd struct {
	Argv []string
	// Dir is where it starts, as the box names it; the workspace if empty.
	Dir string
	// Env is added to the sandbox's few variables. Nothing else of the worker's environment is passed.
	Env map[string]string
	// Stdin is empty if nil. Whoever passes a pipe must close it, or the goroutine reading it stays.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Process is a started command.
type Process interface {
	// Wait returns once the command has ended and its output is written, even if a child still
	// holds the pipes. Closing the box ends it. It must be called, once.
	Wait() (Exit, error)
}

// ReportDeath makes the attempt of ctx unsound, since a part of its sandbox has died.
func ReportDeath(ctx context.Context, cause error) {
	soundness.Report(ctx, &soundness.Fault{Reason: soundness.ReasonSandboxDied, Detail: cause.Error()})
}

// Exit is how a command ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal.
	Code        int
	OutOfMemory bool
	// PeakBytes is the most memory that it used; 0 if unknown.
	PeakBytes int64
	// Ran is its own time, without what the sandbox took to start it; 0 if unknown.
	Ran time.Duration
}
