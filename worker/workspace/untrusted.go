package workspace

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"assay/internal/git"
)

// file is a regular file or a link in a subject's tree.
type file struct {
	mode string // as git writes it
	size int64
	sum  [sha256.Size]byte
}

// untrusted reads a tree that a subject could write, and follows none of its links.
type untrusted struct {
	root *os.Root
	// entries counts what has been listed.
	entries int
}

// openUntrusted opens a workspace. The caller closes its root.
func openUntrusted(dir string) (*untrusted, error) {
	// A subject can remove or replace its workspace. Without the folder around it, the machine has lost both.
	if _, err := os.Lstat(filepath.Dir(dir)); err != nil {
		return nil, err
	}
	switch info, err := os.Lstat(dir); {
	case errors.Is(err, fs.ErrNotExist) || (err == nil && !info.IsDir()):
		return nil, &EditError{"the workspace is gone"}
	case err != nil:
		return nil, err
	case info.Mode()&0o700 != 0o700:
		_ = os.Chmod(dir, 0o700) // opening says whether it mattered
	}
	root, err := os.OpenRoot(dir)
	return &untrusted{root: root}, err
}

// open gives the owner back the permissions that a subject took off, or that could lose its attempt.
func (u *untrusted) open(name string, needs fs.FileMode) (*os.File, error) {
	if info, err := u.root.Lstat(name); err == nil && info.Mode()&needs != needs {
		_ = u.root.Chmod(name, info.Mode().Perm()|needs) // opening says whether it mattered
	}
	return u.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (u *untrusted) list(dir string) ([]fs.DirEntry, error) {
	f, err := u.open(dir, 0o700)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(maxEntries - u.entries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	u.entries += len(entries)
	if u.entries > maxEntries {
		return nil, tooLarge("the workspace has over %d files", maxEntries)
	}
	return entries, nil
}

// stat returns a file without its sum. Its mode is empty if git cannot store it.
func (u *untrusted) stat(name string) (file, error) {
	info, err := u.root.Lstat(name)
	if err != nil {
		return file{}, err
	}
	return file{mode: git.ModeOf(info.Mode()), size: info.Size()}, nil
}

// find returns what has a name, or nil if nothing does or a link is on the way to it.
func (u *untrusted) find(name string) (info fs.FileInfo, err error) {
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		if info != nil && !info.IsDir() {
			return nil, nil
		} else if info != nil && info.Mode()&0o700 != 0o700 {
			_ = u.root.Chmod(at, 0o700) // looking into it says whether it mattered
		}
		at = filepath.Join(at, part)
		info, err = u.root.Lstat(at)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	return info, nil
}

// read returns a regular file's contents, or nil if there is none within the limit.
func (u *untrusted) read(name string, limit int64) ([]byte, error) {
	info, err := u.find(name)
	if info == nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, err
	}
	return u.contents(name, file{size: info.Size()})
}

// contents returns a file's contents, or a link's target.
func (u *untrusted) contents(name string, f file) ([]byte, error) {
	var data strings.Builder
	err := u.copy(&data, name, f)
	return []byte(data.String()), err
}

func (u *untrusted) copy(w io.Writer, name string, f file) error {
	if f.mode == git.ModeLink {
		target, err := u.root.Readlink(name)
		if err == nil {
			_, err = io.WriteString(w, target)
		}
		return err
	}
	in, err := u.open(name, 0o400)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(w, io.LimitReader(in, f.size))
	return err
}

// summed returns a file with its sum.
func (u *untrusted) summed(name string, f file) (file, error) {
	hash := sha256.New()
	err := u.copy(hash, name, f)
	copy(f.sum[:], hash.Sum(nil))
	return f, err
}

// same reports whether a file is what it was when it was summed.
func (u *untrusted) same(name string, now, before file) (bool, error) {
	if now.mode != before.mode || now.size != before.size {
		return false, nil
	}
	now, err := u.summed(name, now)
	return now == before, err
}
