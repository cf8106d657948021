// Package git runs git on repositories that Assay trusts: users' clones, its own mirrors, and
// checkouts that no subject has touched.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Repo is the folder of a repository, bare or not.
type Repo string

// Cmd is one git command.
type Cmd struct {
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
	Env    []string
	// AsUser gives the command the user's configuration and environment, for their credentials and
	// proxy. Without it nothing of theirs can change what git prints or checks out.
	AsUser bool
}

// A password may itself contain an unescaped @ or /.
var userinfo = regexp.MustCompile(`://\S*@`)

// Redact removes the user and password from the URLs in a message.
func Redact(text string) string { return userinfo.ReplaceAllString(text, "://") }

// Run runs a command in the repository.
func (r Repo) Run(ctx context.Context, c Cmd) error {
	args := append([]string{"-C", string(r), "-c", "safe.directory=*", "-c", "core.hooksPath=/dev/null",
		"-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, c.Args...)
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1"}
	if c.AsUser {
		// These two would point git at the repository of a hook that runs assay.
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
			return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=")
		})
	}
	cmd.Env = slices.Concat(cmd.Env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1"}, c.Env)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.Stdin, c.Stdout, &stderr, 30*time.Second
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.Is(err, exec.ErrNotFound) {
			return errors.New("git is not installed; install it, or put it on PATH")
		}
		return failure("git "+c.Args[0], err, Redact(strings.TrimSpace(stderr.String())))
	}
	return nil
}

// Capture runs a command that has no Stdout of its own, and returns what it prints.
func (r Repo) Capture(ctx context.Context, c Cmd) (string, error) {
	var out strings.Builder
	c.Stdout = &out
	err := r.Run(ctx, c)
	return out.String(), err
}

// Output is [Repo.Capture] for a command that has only arguments.
func (r Repo) Output(ctx context.Context, args ...string) (string, error) {
	return r.Capture(ctx, Cmd{Args: args})
}

// Filter is [Repo.Output] with lines on the command's input.
func (r Repo) Filter(ctx context.Context, lines []string, args ...string) (string, error) {
	return r.Capture(ctx, Cmd{Args: args, Stdin: input(lines, "\n")})
}

// Fields splits output whose fields end in NUL.
func Fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// Records is input whose fields end in NUL.
func Records(fields []string) io.Reader { return input(fields, "\x00") }

func input(fields []string, end string) io.Reader {
	var in bytes.Buffer
	for _, field := range fields {
		in.WriteString(field + end)
	}
	return &in
}

// machineFault matches how git and GNU patch say that the machine failed them. Both exit as they do for bad input.
var machineFault = regexp.MustCompile(`(?im): (No space left on device|Disk quota exceeded|Input/output error|Read-only file system|` +
	`Cannot allocate memory|Too many open files( in system)?|File too large|Resource temporarily unavailable|Stale file handle)$|` +
	`Out of diskspace$|^(fatal:|error:|patch: \*+) (out of memory|write error|(unable|failed) to (write|read|create|mmap)|` +
	`cannot change to|not a git repository)`)

// machineError is the failure of a program whose input may be sound.
type machineError struct{ error }

func (e machineError) Unwrap() error { return e.error }

func failure(program string, err error, said string) error {
	err = fmt.Errorf("%s: %w: %.1000s", program, err, said)
	if machineFault.MatchString(said) {
		return machineError{err}
	}
	return err
}

// Refused reports whether git ran and turned its input down, as opposed to being killed, or failed by the disk or the memory.
func Refused(err error) bool {
	exit, ran := errors.AsType[*exec.ExitError](err)
	return ran && exit.Exited() && !errors.As(err, new(machineError))
}
