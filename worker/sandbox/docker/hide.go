package docker

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/docker/docker/api/types/mount"

	"assay/deploy"
	"assay/worker/sandbox"
)

// covers returns mounts that lay an empty folder over each of the image's tools that the box hides.
func (s *Sandbox) covers(ctx context.Context, spec sandbox.Spec) (mounts []mount.Mount, err error) {
	if spec.Hides == nil {
		return nil, nil
	}
	image, err := s.engine.ImageInspect(ctx, spec.Image)
	if err != nil {
		return nil, fmt.Errorf("ask for the image's tools: %w", err)
	}
	if image.Config == nil {
		return nil, nil
	}
	empty := filepath.Join(string(spec.Dir), "empty") // not a tmpfs, which Podman fills with what it covers
	for tool := range strings.FieldsSeq(image.Config.Labels[deploy.ToolsLabel]) {
		if spec.Hides(tool) {
			mounts = append(mounts, mount.Mount{Type: mount.TypeBind, Source: empty, Target: path.Join(deploy.ToolsFolder, tool), ReadOnly: true})
		}
	}
	return mounts, os.MkdirAll(empty, 0o755)
}
