package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Write fills a file, following links. A regular file is replaced atomically, and keeps its permissions unless perm is
// 0o600. What cannot be replaced is written in place: a device, a pipe, a mounted file, or one in a read-only folder.
func Write(path string, perm fs.FileMode, write func(io.Writer) error) error {
	inPlace := func(write func(io.Writer) error) error {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	target, _ := filepath.EvalSymlinks(path)
	old, _ := os.Stat(target)
	_, absent := os.Lstat(path)
	isDescriptor := strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
	if absent == nil && (old == nil || !old.Mode().IsRegular() || isDescriptor) {
		return inPlace(write)
	}
	target = cmp.Or(target, path)
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".assay-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil && old != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)) {
		return inPlace(write)
	} else if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	if old != nil && perm != 0o600 {
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	if err := write(temp); err != nil {
		return err
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	err = os.Rename(temp.Name(), target)
	if !errors.Is(err, syscall.EBUSY) {
		return err
	}
	return inPlace(func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(temp, 0, math.MaxInt64))
		return err
	})
}
