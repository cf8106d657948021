package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"assay/deploy"
)

const notFound = "#!/bin/sh\necho \"${0##*/}: command not found\" >&2\nexit 127\n"

// shadow returns a PATH on which a script that fails comes before each of this machine's tools that the box hides.
func shadow(spec Spec, path string) (string, error) {
	dir, shadowed := filepath.Join(string(spec.Dir), "hidden"), path
	for _, tool := range deploy.Tools() {
		if _, err := exec.LookPath(tool); err != nil || !spec.Hides(tool) {
			continue
		}
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, tool), []byte(notFound), 0o755)); err != nil {
			return "", err
		}
		shadowed = dir + string(filepath.ListSeparator) + path
	}
	return shadowed, nil
}
