package docker

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"assay/worker/sandbox"
)

// labelMounts lets a container use its mounts under SELinux, which refuses it every file without a container's label.
// Only the older form of a mount, a bind, has the engine label a folder: Z for this container's level alone, z for all containers.
// given are the host's mounts, with the worker's paths.
func labelMounts(host *container.HostConfig, spec sandbox.Spec, given []mount.Mount) error {
	if slices.ContainsFunc(spec.Mounts, func(m sandbox.Mount) bool { return m.Borrowed }) {
		host.SecurityOpt = append(host.SecurityOpt, "label=disable") // the user's folder keeps its labels
		return nil
	}
	for i, m := range host.Mounts {
		if strings.Contains(m.Source, ":") {
			return fmt.Errorf("the engine cannot label %s for SELinux, since that path has a colon; choose another ASSAY_HOME", m.Source)
		}
		access, label := "rw", "z"
		if m.ReadOnly {
			access = "ro"
		}
		if filepath.Dir(given[i].Source) == filepath.Clean(string(spec.Dir)) {
			label = "Z"
		}
		host.Binds = append(host.Binds, fmt.Sprintf("%s:%s:%s,%s", m.Source, m.Target, access, label))
	}
	host.Mounts, host.SecurityOpt = nil, append(host.SecurityOpt, "label=level:"+levelOf(spec.Dir))
	return nil
}

// levelOf draws two of SELinux's 1024 categories from a folder's path. An engine draws them anew for each
// container, so a second box on the same folder would lock the first one out.
func levelOf(dir sandbox.Dir) string {
	const categories = 1024
	sum := sha256.Sum256([]byte(dir))
	first := binary.BigEndian.Uint32(sum[:]) % categories
	second := (first + 1 + binary.BigEndian.Uint32(sum[4:])%(categories-1)) % categories
	return fmt.Sprintf("s0:c%d,c%d", min(first, second), max(first, second))
}
