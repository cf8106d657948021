package agent

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"
	"unicode/utf8"
)

const (
	maxSessionBytes = 256 << 20
	maxSessionFiles = 10_000
)

var errSessionSize = errors.New("the session is too large to keep")

// readFolder returns the files in a folder of HOME, by their path there. The subject can write
// there, so only regular files are read and nothing outside is reached.
func readFolder(home, dir string) (map[string][]byte, error) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, room := map[string][]byte{}, int64(maxSessionBytes)
	return files, fs.WalkDir(unblocking{root}, dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !utf8.ValidString(name) {
			return err
		}
		file, err := unblocking{root}.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
			return err
		}
		data, err := io.ReadAll(io.LimitReader(file, room))
		room -= int64(len(data))
		if room == 0 || len(files) == maxSessionFiles {
			return errSessionSize
		}
		files[name] = data
		return err
	})
}

// unblocking is a folder in which a pipe in place of a file cannot block its reader.
type unblocking struct{ root *os.Root }

func (u unblocking) Open(name string) (fs.File, error) { return u.open(name) }

func (u unblocking) open(name string) (*os.File, error) {
	return u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func writeSession(home string, files map[string][]byte) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, data := range files {
		if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
