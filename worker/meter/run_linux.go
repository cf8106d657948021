package meter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"assay/worker/sandbox"
)

func ownProgram() string { return "/proc/self/exe" }

// An init, so that every program and test that uses the meter can be it.
func init() {
	if len(os.Args) > 2 && filepath.Base(os.Args[0]) == program {
		status, err := run(os.Args[1], os.Args[2:])
		if err != nil {
			fmt.Fprintln(os.Stderr, program+":", err)
			status = 126
		}
		syscall.Exit(status)
	}
}

// Linux counts in a child's peak the memory of the process that it was forked from, which for this program is
// more than a small tool's. So a shell forks the command and leaves it to the meter. It starts once descriptor 3 closes.
const handOver = `(read -r _ <&3; exec "$@" 3<&-) 4>&- & echo $! >&4`

func run(file string, argv []string) (status int, err error) {
	gate, open, gateErr := os.Pipe()
	told, tell, tellErr := os.Pipe()
	if err := errors.Join(gateErr, tellErr, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err != nil {
		return 0, err
	}
	shell := exec.Command("/bin/sh", slices.Concat([]string{"-c", handOver, "sh"}, sandbox.KeepOddNames(os.Environ()), argv)...)
	shell.Stdout, shell.Stderr, shell.ExtraFiles = os.Stdout, os.Stderr, []*os.File{gate, tell}
	if err := errors.Join(shell.Run(), tell.Close()); err != nil {
		return 0, err
	}
	said, _ := io.ReadAll(told)
	command, err := strconv.Atoi(strings.TrimSpace(string(said)))
	if err != nil {
		return 0, err
	}
	began := time.Now()
	_ = open.Close()
	var peak int64
	for {
		var ended syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &ended, 0, &usage)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
		peak = max(peak, usage.Maxrss<<10)
		if pid != command {
			continue
		}
		data, _ := json.Marshal(reading{PeakBytes: peak, Ran: time.Since(began)})
		status = ended.ExitStatus()
		if ended.Signaled() {
			status = 128 + int(ended.Signal())
		}
		return status, os.WriteFile(file, data, 0o644)
	}
}
