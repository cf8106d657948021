package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"assay/internal/flock"
)

var binary = sync.OnceValues(func() (string, error) {
	ctx, path := context.Background(), filepath.Join(stateDir(), "assay")
	lock, err := flock.Take(ctx, path+".lock", flock.Exclusive)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	build := exec.CommandContext(ctx, "go", "build", "-o", path, "./cmd/assay")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build assay: %w\n%s", err, out)
	}
	return path, nil
})

// User runs the assay binary as a user would, with a home of their own and a scrubbed environment.
type User struct {
	// Dir is where commands start, and Home is ASSAY_HOME.
	Dir, Home string
	// Env is the whole environment; a later entry overrides an earlier.
	Env []string

	t       testing.TB
	program string
}

// NewUser returns a user whose commands use a new database on the tests' server, which is quicker
// than their own. Add "ASSAY_DATABASE_URL=" to Env for the embedded one.
func NewUser(t testing.TB) *User {
	t.Helper()
	Slow(t)
	program, err := binary()
	Check(t, err)
	u := &User{Dir: t.TempDir(), Home: TempDir(t), t: t, program: program}
	u.Env = []string{"HOME=" + TempDir(t), "ASSAY_HOME=" + u.Home, "ASSAY_DATABASE_URL=" + MigratedURL(t)}
	u.Env = append(u.Env, "DOCKER_HOST=unix://"+filepath.Join(stateDir(), "no-engine"), "ASSAY_TOOLS="+filepath.Join(stateDir(), "no-tools"))
	u.Env = append(u.Env, "ASSAY_NUGET_CONFIG="+noFeed(t))
	if cache, err := os.UserCacheDir(); err == nil {
		u.Env = append(u.Env, "XDG_CACHE_HOME="+cache) // where a downloaded Postgres is
	}
	for _, name := range []string{"PATH", "DOTNET_ROOT", "ASSAY_POSTGRES_BIN"} {
		if value, ok := os.LookupEnv(name); ok {
			u.Env = append(u.Env, name+"="+value)
		}
	}
	return u
}

// WithClones gives the user the folders of ASSAY_CLONES. If there are any, git asks no server, not even for a submodule.
func (u *User) WithClones() {
	if clones := os.Getenv("ASSAY_CLONES"); clones != "" {
		u.Env = append(u.Env, "ASSAY_CLONES="+clones, "GIT_ALLOW_PROTOCOL=file")
	}
}

// Write creates files in the user's folder.
func (u *User) Write(files map[string]string) { Write(u.t, u.Dir, files) }

// Command returns a command that is not yet started. It is killed if it outlasts the test.
func (u *User) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), u.program, args...)
	cmd.Dir, cmd.Env = u.Dir, u.Env
	return cmd
}

// Output is a finished command.
type Output struct {
	Stdout, Stderr string
	t              testing.TB
}

// Run runs a command and fails the test unless it exits with the status given.
func (u *User) Run(status int, args ...string) Output {
	u.t.Helper()
	var stdout, stderr strings.Builder
	cmd := u.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		u.t.Fatal(err)
	}
	if got := cmd.ProcessState.ExitCode(); got != status {
		u.t.Fatalf("assay %s: exit status %d, want %d\n%s\n%s", strings.Join(args, " "), got, status, &stdout, &stderr)
	}
	return Output{stdout.String(), stderr.String(), u.t}
}

// JSON decodes standard output.
func (o Output) JSON(into any) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.Stdout), into); err != nil {
		o.t.Fatalf("%v in:\n%s", err, o.Stdout)
	}
}
