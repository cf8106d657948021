package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// file is a regular file or a link in a subject's tree.
type file struct {
	mode string // as git writes it
	size int64
	sum  [sha256.Size]byte
}

const (
	modeFile       = "100644"
	modeExecutable = "100755"
	modeLink       = "120000"
)

// scan lists a tree that a subject could write, and follows none of its links.
type scan struct {
	*Baseline
	root    *os.Root
	files   map[string]file
	entries int
}

func (s *scan) walk(ctx context.Context, dir string, onlyTracked bool) error {
	f, err := s.open(dir, 0o700)
	if err != nil {
		return err
	}
	entries, err := f.ReadDir(maxEntries - s.entries + 1)
	_ = f.Close()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if s.entries += len(entries); s.entries > maxEntries {
		return tooLarge("the workspace holds over %d files", maxEntries)
	}
	hasProject := s.projects[dir] || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isProject(e.Name()) })
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if strings.EqualFold(entry.Name(), ".git") || s.tracked[name].IsSubmodule() {
			continue
		}
		noise := onlyTracked || s.leftOut[name] || (hasProject && entry.IsDir() && (entry.Name() == "bin" || entry.Name() == "obj"))
		switch _, tracked := s.tracked[name]; {
		case noise && !tracked && !s.folders[name]:
		case len(name) > maxPath:
			err = tooLarge("a path is longer than %d bytes", maxPath)
		case entry.IsDir():
			err = s.walk(ctx, name, noise)
		default:
			err = s.add(name)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return context.Cause(ctx)
}

func isProject(name string) bool { return strings.HasSuffix(path.Ext(name), "proj") }

func (s *scan) add(name string) error {
	info, err := s.root.Lstat(name)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		s.files[name] = file{mode: modeLink, size: info.Size()}
	case !info.Mode().IsRegular():
	case info.Mode()&0o100 != 0:
		s.files[name] = file{mode: modeExecutable, size: info.Size()}
	default:
		s.files[name] = file{mode: modeFile, size: info.Size()}
	}
	return nil
}

// open gives the owner back the permissions that a subject took off, or that could lose its attempt.
func (s *scan) open(name string, needs fs.FileMode) (*os.File, error) {
	if info, err := s.root.Lstat(name); err == nil && info.Mode()&needs != needs {
		_ = s.root.Chmod(name, info.Mode().Perm()|needs) // opening says whether it mattered
	}
	return s.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// copy writes a file's contents, or a link's target.
func (s *scan) copy(w io.Writer, name string) error {
	if s.files[name].mode == modeLink {
		target, err := s.root.Readlink(name)
		if err == nil {
			_, err = io.WriteString(w, target)
		}
		return err
	}
	f, err := s.open(name, 0o400)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.Copy(w, io.LimitReader(f, s.files[name].size))
	return err
}

// summed returns a file with its sum.
func (s *scan) summed(name string) (file, error) {
	f, hash := s.files[name], sha256.New()
	err := s.copy(hash, name)
	copy(f.sum[:], hash.Sum(nil))
	return f, err
}

// read lists the files that can be part of an edit. The caller closes the scan's root.
func (b *Baseline) read(ctx context.Context, stage *stage) (*scan, error) {
	// The workspace itself may have been replaced by a link.
	if info, err := os.Lstat(b.dir); err != nil || !info.IsDir() {
		return nil, &EditError{"the workspace is gone"}
	} else if info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(b.dir, 0o700) // opening says whether it mattered
	}
	root, err := os.OpenRoot(b.dir)
	if err != nil {
		return nil, err
	}
	s := &scan{Baseline: b, root: root, files: map[string]file{}}
	if err = s.walk(ctx, ".", false); err == nil {
		err = stage.dropIgnored(ctx, s.files, b.tracked)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return s, nil
}
