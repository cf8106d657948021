// Package testenv gives tests the real parts that they run on: Postgres, NATS, git, the tools and the binary.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"assay/internal/files"
	"assay/proto"
)

// Missing skips a test that lacks a part, or fails it where CI=true.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI must have every part: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Slow skips a test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow; runs without -short")
	}
}

// Tool returns the path of a program that the test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not on PATH; `make test` installs it", name)
	}
	return path
}

// Root returns the project's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Shared returns a path among the recordings of third-party programs, which are kept beside the
// project and not in it. Without them the test is skipped, or fails where CI=true.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "data")
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "no recordings at %s", dir)
	}
	return filepath.Join(append([]string{dir}, elements...)...)
}

// patience only ends a test that would otherwise hang; no test passes or fails by its speed.
const patience = 5 * time.Minute

// Eventually waits until a condition is true.
func Eventually(t testing.TB, what string, isTrue func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !isTrue(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Write creates files under a folder, by relative path. One that starts with #! is executable.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if len(text) > 1 && text[:2] == "#!" {
			mode = 0o755
		}
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte(text), mode))
	}
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TempDir is [testing.T.TempDir] for a folder that may come to contain write-protected ones, as a home does.
func TempDir(t testing.TB) string {
	dir := t.TempDir()
	t.Cleanup(func() { _ = files.Remove(dir) })
	return dir
}

// stateDir is where test processes of this user and checkout share what is slow to make.
func stateDir() string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("assay-test-%d-%.8s", os.Getuid(), proto.Hash(Root())))
}
