package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"assay/internal/flock"
)

// Feed returns a NuGet configuration whose feeds have the real test frameworks: the one that ASSAY_TEST_NUGET_CONFIG
// names, or else a folder feed that is unpacked, once, from the recordings beside the project.
func Feed(t testing.TB) string {
	t.Helper()
	if file := os.Getenv("ASSAY_TEST_NUGET_CONFIG"); file != "" {
		return file
	}
	unpack, dir := Shared(t, "nuget", "feed"), filepath.Join(os.TempDir(), "assay-feed")
	lock, err := flock.Take(t.Context(), filepath.Join(stateDir(), "feed.lock"), flock.Exclusive)
	Check(t, err)
	defer lock.Release()
	if out, err := exec.CommandContext(t.Context(), Tool(t, "python3"), unpack, dir).CombinedOutput(); err != nil {
		t.Fatalf("unpack the feed: %v\n%s", err, out)
	}
	return filepath.Join(dir, "nuget.config")
}

// noFeed returns a NuGet configuration whose only feed is an empty folder, so that no test asks the public gallery.
func noFeed(t testing.TB) string {
	dir := t.TempDir()
	Write(t, dir, map[string]string{
		"nuget.config": `<configuration><packageSources><add key="none" value="." /></packageSources></configuration>`,
	})
	return filepath.Join(dir, "nuget.config")
}
