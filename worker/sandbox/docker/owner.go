package docker

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"assay/internal/files"
)

// The ids that own nothing on a host: the subject's when the worker is root, and that of the
// processes which keep a container open and relay for it, so that the subject cannot signal them.
const (
	subjectID = 65532
	keeper    = "65533:65533"
)

// user is who runs the subject's commands.
type user struct {
	name string
	// foreign says that it is not the worker, so that files must be handed to it.
	foreign bool
}

func subjectUser(rootlessEngine bool) user {
	switch {
	case os.Getuid() == 0:
		return user{fmt.Sprintf("%d:%[1]d", subjectID), true}
	case rootlessEngine:
		return user{name: "0:0"} // which such an engine maps to the user who runs it
	}
	return user{name: fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid())}
}

// chownTree makes the subject the owner of all in a folder that it is to write, or of what it could
// not otherwise read. It follows no link.
func chownTree(dir string, writable bool) error {
	dir, err := filepath.EvalSymlinks(dir) // the folder itself is the worker's choice
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return files.Walk(dir, func(_, name string, info fs.FileInfo) error {
		if info.Sys().(*syscall.Stat_t).Uid == subjectID || (!writable && openToAll(info.Mode())) {
			return nil
		}
		return root.Lchown(name, subjectID, subjectID)
	})
}

// openToAll reports whether anyone can read and run a file as its owner can.
func openToAll(mode fs.FileMode) bool {
	needed := mode >> 6 & 0o5
	return mode&needed == needed
}
