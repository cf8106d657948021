package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Walk calls fn for a folder and all in it, with each one's path and its name within the folder.
// It follows no link, and ends at the first error.
func Walk(dir string, fn func(file, name string, info fs.FileInfo) error) error {
	return filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, err := filepath.Rel(dir, file)
		if err != nil {
			return err
		}
		return fn(file, name, info)
	})
}

// Copy copies a folder's contents into another. Links are copied as links, and sockets, pipes and
// devices are left out. Modification times are kept, because tools judge their indexes by them.
// Nothing may be writing to the source meanwhile.
func Copy(from, to string) error {
	return Walk(from, func(file, name string, info fs.FileInfo) error {
		target := filepath.Join(to, name)
		switch {
		case info.IsDir():
			return os.MkdirAll(target, 0o755)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(file)
			if err != nil {
				return err
			}
			return os.Symlink(link, target)
		case info.Mode().IsRegular():
			return copyFile(file, target, info)
		}
		return nil
	})
}

// CopyFile copies a regular file to a new one, and makes the folders above that.
func CopyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o755)); err != nil {
		return err
	}
	return copyFile(from, to, info)
}

func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, plainMode(info.Mode()))
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err := errors.Join(err, out.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Remove deletes a folder, also where a subject took the permissions off a part of it.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(file, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Size returns the bytes in a folder's files.
func Size(dir string) int64 {
	var size int64
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

// WriteProtect keeps an honest tool from changing its files where no mount does.
func WriteProtect(dir string) error {
	return filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&fs.ModeSymlink != 0 {
			return err
		}
		return os.Chmod(file, info.Mode().Perm()&^0o222)
	})
}

// Matches reports whether any pattern matches a relative path, or a folder above it.
func Matches(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		}
	}
	return false
}
