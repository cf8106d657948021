package embedded

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// cluster is the folder of Postgres's data, and the account that works in it. Postgres refuses to
// run as root, so root lends the folder to an unprivileged account. That account may be unable to
// enter root's home, so it reaches the folder through an inherited descriptor instead.
type cluster struct {
	dir     *os.File
	account *syscall.Credential // nil unless we are root
}

func openCluster(path string) (*cluster, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := &cluster{dir: dir}
	if os.Geteuid() == 0 {
		c.account, err = accountFor(dir)
		if err == nil {
			err = c.own(path)
		}
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// accountFor keeps the account that owns the folder already, and otherwise picks one.
func accountFor(dir *os.File) (*syscall.Credential, error) {
	info, err := dir.Stat()
	if err != nil {
		return nil, err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		u, err = user.Lookup("nobody")
		if err != nil {
			return nil, fmt.Errorf("it cannot run as root, and there is no account \"postgres\" or \"nobody\" to run it as: %w", err)
		}
	}
	uid, _ := strconv.ParseInt(u.Uid, 10, 64)
	gid, _ := strconv.ParseInt(u.Gid, 10, 64)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, nil
}

func (c *cluster) close() { _ = c.dir.Close() }

func (c *cluster) own(path string) error {
	if c.account == nil {
		return nil
	}
	return os.Lchown(path, int(c.account.Uid), int(c.account.Gid))
}

// path is how a command of the cluster names an entry of its folder.
func (c *cluster) path(name string) string {
	if c.account != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.dir.Name(), name)
}

// command runs in its own session, so that Ctrl-C in the terminal does not reach it.
func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // the server outlives the command that starts it
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{c.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account}
	return cmd
}
