package sandbox

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// The process sandbox starts each command under a supervisor: this same program, started under
// another name. It adopts the command's orphans, reports the command's end on one pipe, and kills
// every descendant when the other pipe, its lifeline, closes. The kernel closes that when the worker dies.
const (
	supervisorName = "assay-supervisor"
	lifelineFD     = 3
	reportFD       = 4
)

// report is what a supervisor says when its command has ended, or could not start.
type report struct {
	Exit
	Absent bool
	Error  string
}

// An init, so that every program and test that uses the sandbox can be its supervisor.
func init() {
	if len(os.Args) > 1 && os.Args[0] == supervisorName {
		supervise(os.Args[1:])
		syscall.Exit(0)
	}
}

func supervise(argv []string) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	reports := json.NewEncoder(os.NewFile(reportFD, "report"))
	adoptOrphans()
	path, err := exec.LookPath(argv[0])
	var command int
	began := time.Now()
	if err == nil {
		command, err = syscall.ForkExec(path, argv, &syscall.ProcAttr{
			Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
		})
	}
	if err != nil {
		_ = reports.Encode(report{Absent: errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist), Error: err.Error()})
		return
	}
	// Only the command holds its pipes now, so that its peers see them close when it closes them.
	_, _, _ = os.Stdin.Close(), os.Stdout.Close(), os.Stderr.Close()

	reaped, cut := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(reaped)
		reap(command, began, reports)
	}()
	go func() {
		defer close(cut)
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
	}()
	select {
	case <-reaped:
		killStragglers(command)
		return
	case <-cut:
	}
	for {
		for _, pid := range descendants(os.Getpid()) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		killStragglers(command)
		select {
		case <-reaped:
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// reap waits until the supervisor has no children, and reports the command's end on the way.
func reap(command int, began time.Time, reports *json.Encoder) {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, 0, &usage)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return
		}
		if pid == command {
			exit := Exit{Code: status.ExitStatus(), PeakBytes: usage.Maxrss * maxrssUnit, Ran: time.Since(began)}
			if status.Signaled() {
				exit.Code = 128 + int(status.Signal())
			}
			_ = reports.Encode(report{Exit: exit})
		}
	}
}

// below returns all the processes under one, given each process's children.
func below(pid int, children map[int][]int) []int {
	found := children[pid]
	for i := 0; i < len(found) && i < 1<<22; i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
