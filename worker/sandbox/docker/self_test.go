package docker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/mount"
)

func TestPathsOutsideTheWorkersContainer(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	in := func(path string) string { return filepath.Join(root, path) }
	for _, dir := range []string{"home/scratch", "home/cache/a", "home/memory", "homely"} {
		if err := os.MkdirAll(in(dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(in("home/cache"), in("link")); err != nil {
		t.Fatal(err)
	}
	s := &self{
		[]mount.Mount{{Source: "/disk", Target: in("home/cache")}, {Source: "/volume", Target: in("home")}, {Target: in("home/memory")}},
	}
	for path, want := range map[string]string{
		"home": "/volume", "home/scratch": "/volume/scratch", "home/cache/a": "/disk/a", "link/a": "/disk/a", "homely": "", "home/memory": "",
	} {
		got, err := s.outside(in(path))
		if got != want || (want == "" && (err == nil || !strings.Contains(err.Error(), "mount a volume"))) {
			t.Errorf("%s is %q (%v), want %q", path, got, err, want)
		}
	}
}

func TestOnlyAContainersMountsNameIt(t *testing.T) {
	id := strings.Repeat("0f", 32)
	onTheHost := "70 25 0:50 / /var/lib/docker/containers/" + id + "/mounts/shm rw - tmpfs shm rw\n"
	if hostnameMount.MatchString(onTheHost) {
		t.Error("the engine's machine was taken for a container")
	}
	found := hostnameMount.FindStringSubmatch(onTheHost + "71 60 8:1 /containers/" + id + "/hostname /etc/hostname rw - ext4 /dev/sda1 rw\n")
	if found == nil || found[1] != id {
		t.Errorf("found %q", found)
	}
}
