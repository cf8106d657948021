package docker

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/client"
)

// self is the container that the worker runs in. The engine resolves a bind mount's source on its
// own machine, where the worker's folders have other paths. It is nil for a worker beside the engine.
type self struct {
	// mounts lead from a path in the container to the engine's: their Target is the former.
	mounts []mount.Mount
}

// An engine mounts /etc/hostname from a folder named after the container, whatever the cgroup version and the host name.
var hostnameMount = regexp.MustCompile(`(?m)^\S+ \S+ \S+ \S*/([0-9a-f]{64})/hostname /etc/hostname `)

// findSelf returns the worker's container, if that is one of this engine's. An engine that runs
// inside the same container or pod does not know it, and sees the same paths.
func findSelf(ctx context.Context, engine *client.Client) (*self, error) {
	mounts, _ := os.ReadFile("/proc/self/mountinfo") // only Linux has it
	id := hostnameMount.FindSubmatch(mounts)
	if id == nil {
		return nil, nil
	}
	found, err := engine.ContainerInspect(ctx, string(id[1]))
	if errdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("look for the worker's own container: %w", err)
	}
	s := new(self)
	for _, m := range found.Mounts {
		s.mounts = append(s.mounts, mount.Mount{Source: m.Source, Target: m.Destination})
	}
	return s, nil
}

// outside returns the engine's path for one of the worker's.
func (s *self) outside(path string) (string, error) {
	if s == nil {
		return path, nil
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	var nearest mount.Mount
	var below string
	for _, m := range s.mounts {
		if rel, err := filepath.Rel(m.Target, path); err == nil && filepath.IsLocal(rel) && len(m.Target) > len(nearest.Target) {
			nearest, below = m, rel
		}
	}
	if nearest.Source == "" { // a tmpfs has none
		return "", fmt.Errorf("this worker runs in a container, and the engine cannot see its folder %s; mount a volume at ASSAY_HOME", path)
	}
	return filepath.Join(nearest.Source, below), nil
}

// forEngine returns bind mounts with their sources as the engine sees them.
func (s *self) forEngine(mounts []mount.Mount) ([]mount.Mount, error) {
	translated := make([]mount.Mount, len(mounts))
	for i, m := range mounts {
		var err error
		m.Source, err = s.outside(m.Source)
		if err != nil {
			return nil, err
		}
		translated[i] = m
	}
	return translated, nil
}
