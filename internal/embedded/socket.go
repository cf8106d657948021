package embedded

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"assay/internal/flock"
)

const (
	// socketPrefix is in /tmp because socket paths are limited to about 100 bytes, which a home may exceed.
	socketPrefix = "/tmp/assay-pg-"
	socketName   = ".s.PGSQL.5432"
)

// chooseSocketDir returns the folder of the server's socket, and notes it in the home. It stays the
// same for as long as the server runs or any command has a share, so that a restart moves no command's address.
func (p *Postgres) chooseSocketDir() (string, error) {
	noted, _ := os.ReadFile(p.path("socket"))
	unshared, err := flock.Try(p.path("users.lock"), flock.Exclusive)
	if err != nil {
		return "", err
	} else if unshared != nil {
		unshared.Release()
	}
	dir := string(noted)
	if m := p.running(); m != nil {
		dir = m.socketDir
	} else if unshared != nil || dir == "" {
		dir = socketPrefix + strings.ToLower(rand.Text()[:12])
	}
	if dir == string(noted) {
		return dir, nil
	}
	return dir, os.WriteFile(p.path("socket"), []byte(dir), 0o600)
}

// makePrivate makes a folder that only the cluster's account can enter, unless it is there as such.
func (c *cluster) makePrivate(dir string) error {
	if err := os.Mkdir(dir, 0o700); err == nil {
		return c.own(dir)
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	owner := uint32(os.Geteuid())
	if c.account != nil {
		owner = c.account.Uid
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || stat.Uid != owner || !info.IsDir() || info.Mode().Perm() != 0o700 {
		return fmt.Errorf("%s, the folder of its socket, is not its own; remove that", dir)
	}
	return nil
}

// removeSocketDir also removes what a killed server left there.
func removeSocketDir(dir string) {
	for _, name := range []string{socketName, socketName + ".lock", ""} {
		_ = os.Remove(filepath.Join(dir, name))
	}
}
