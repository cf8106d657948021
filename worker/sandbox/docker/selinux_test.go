package docker

import (
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"assay/worker/sandbox"
)

func labelled(dir sandbox.Dir, mounts ...sandbox.Mount) (*container.HostConfig, error) {
	spec := sandbox.Spec{Dir: dir, Mounts: mounts}
	host := &container.HostConfig{Mounts: mountsOf(spec)}
	return host, labelMounts(host, spec, mountsOf(spec))
}

func TestOwnFoldersArePrivateAndCachesShared(t *testing.T) {
	host, err := labelled("/a", sandbox.Mount{Host: "/cache/p", Name: "packages"})
	want := []string{
		"/a/work:/workspace:rw,Z", "/a/home:/home/subject:rw,Z", "/a/tmp:/tmp:rw,Z", "/a/relay:/assay/relay:ro,Z",
		"/cache/p:/assay/packages:ro,z",
	}
	if err != nil || len(host.Mounts) > 0 || !slices.Equal(host.Binds, want) {
		t.Errorf("binds %q and mounts %v, %v", host.Binds, host.Mounts, err)
	}
	beside, _ := labelled("/a")
	other, _ := labelled("/b")
	if !slices.Equal(host.SecurityOpt, beside.SecurityOpt) || slices.Equal(host.SecurityOpt, other.SecurityOpt) {
		t.Errorf("levels: %q, on the same folder %q, on another %q", host.SecurityOpt, beside.SecurityOpt, other.SecurityOpt)
	}
}

func TestAUsersFolderIsNeverRelabelled(t *testing.T) {
	host, err := labelled("/a", sandbox.Mount{Host: "/home/me/feed", Name: "feed1", Borrowed: true})
	if err != nil || len(host.Binds) > 0 || len(host.Mounts) != 5 || !slices.Equal(host.SecurityOpt, []string{"label=disable"}) {
		t.Errorf("binds %q with %q, %v", host.Binds, host.SecurityOpt, err)
	}
}

func TestAPathThatNoBindCanName(t *testing.T) {
	if _, err := labelled("/a:b"); err == nil || !strings.Contains(err.Error(), "colon") {
		t.Errorf("got %v", err)
	}
}
