// Package files copies, packs and removes folders without following links out of them.
package files

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Member is a file or folder to pack, and its name in the archive.
type Member struct {
	Path, Name string
}

// Pack writes a tar archive that depends only on the names, contents and executable bits of the members.
// A member that is a link is followed; links inside a folder are kept as links.
func Pack(w io.Writer, members []Member) error {
	archive := tar.NewWriter(w)
	for _, m := range members {
		root, err := filepath.EvalSymlinks(m.Path)
		if err != nil {
			return err
		}
		err = Walk(root, func(file, name string, info fs.FileInfo) error {
			if info.Name() == ".git" && info.IsDir() {
				return filepath.SkipDir
			}
			return packOne(archive, file, path.Join(m.Name, name), info)
		})
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func packOne(archive *tar.Writer, file, name string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755})
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(file)
		if err != nil {
			return err
		}
		return archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777})
	case !info.Mode().IsRegular():
		return nil
	}
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: info.Size(), Mode: int64(plainMode(info.Mode()))}); err != nil {
		return err
	}
	_, err = io.Copy(archive, f)
	return err
}

// plainMode keeps only whether a file is executable.
func plainMode(mode fs.FileMode) fs.FileMode {
	if mode&0o111 != 0 {
		return 0o755
	}
	return 0o644
}

// Unpack extracts a tar archive into a folder, and writes nothing outside it.
func Unpack(r io.Reader, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackOne(root, header, archive)
		}
		if err != nil {
			return fmt.Errorf("unpack: %w", err)
		}
	}
}

func unpackOne(root *os.Root, header *tar.Header, contents io.Reader) error {
	name := path.Clean(header.Name)
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o755)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, name)
	case tar.TypeReg:
		f, err := root.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, plainMode(fs.FileMode(header.Mode)))
		if err != nil {
			return err
		}
		_, err = io.Copy(f, contents)
		return errors.Join(err, f.Close())
	}
	return nil
}
