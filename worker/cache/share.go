package cache

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"assay/internal/files"
)

// maxShared is the largest file that is compared, which is done in memory.
const maxShared = 128 << 20

// store has one more link to each file that entries may share.
func (c *Cache) store() string { return filepath.Join(c.Dir, ".files") }

// share replaces each of a folder's files by a link to an equal one of another entry, if there is one, and write-protects
// them all. It returns the bytes that the store does not have, which are all of them on a disk without hard links.
func (c *Cache) share(dir string) (own int64, err error) {
	if err := os.MkdirAll(c.store(), 0o700); err != nil {
		return 0, err
	}
	err = files.Walk(dir, func(file, _ string, info fs.FileInfo) error {
		if !info.Mode().IsRegular() || info.Size() > maxShared || !c.link(file, info) {
			own += info.Size()
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return own, files.WriteProtect(dir)
}

// link reports whether the store has the file now. The bytes decide, so no entry can change what another has.
func (c *Cache) link(file string, info fs.FileInfo) bool {
	data, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	stored := filepath.Join(c.store(), fmt.Sprintf("%08x-%d-%o", crc32.ChecksumIEEE(data), len(data), info.Mode().Perm()&^0o222))
	if os.Link(file, stored) == nil {
		return true
	}
	twin := file + ".assay-twin"
	if os.Link(stored, twin) != nil {
		return false
	}
	if theirs, err := os.ReadFile(twin); err == nil && bytes.Equal(data, theirs) && os.Rename(twin, file) == nil {
		return true
	}
	_ = os.Remove(twin)
	return false
}

// prune removes the stored files that no entry has, and returns the size of the rest.
func (c *Cache) prune() (size int64) {
	stored, _ := os.ReadDir(c.store())
	for _, entry := range stored {
		if info, err := entry.Info(); err == nil && info.Sys().(*syscall.Stat_t).Nlink > 1 {
			size += info.Size()
		} else {
			_ = os.Remove(filepath.Join(c.store(), entry.Name()))
		}
	}
	return size
}
