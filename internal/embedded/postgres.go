// Package embedded starts Postgres on the user's own machine.
package embedded

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"assay/internal/flock"
	"assay/internal/retry"
)

// Postgres is a share in the server that keeps its data under one home. The first share starts the
// server, or adopts one that a killed command left running, and the last one stops it.
// The server listens only on a socket in a private folder, and asks for a password.
type Postgres struct {
	// URL connects to the server, also once any share has started it again.
	URL string

	dir, socketDir string
	share          *flock.Lock
}

const databaseUser = "assay"

// StartPostgres takes a share in the server of a home. It tells the user of slow steps through say.
func StartPostgres(ctx context.Context, home string, say func(string)) (*Postgres, error) {
	dir, err := filepath.Abs(filepath.Join(home, "postgres"))
	if err != nil {
		return nil, err
	}
	p := &Postgres{dir: dir}
	turn, err := flock.Take(ctx, p.path("turn.lock"), flock.Exclusive)
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	if err := p.start(ctx, say); err != nil {
		return nil, fmt.Errorf("start Postgres in %s: %w", dir, err)
	}
	p.share, err = flock.Take(context.WithoutCancel(ctx), p.path("users.lock"), flock.Shared)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// start has the server run, and learns its address.
func (p *Postgres) start(ctx context.Context, say func(string)) (err error) {
	p.socketDir, err = p.chooseSocketDir()
	if err != nil {
		return err
	}
	// The backends of a postmaster that was killed just now take a moment to end, and no server starts until they have.
	starting := retry.Policy{What: "starting Postgres", Say: say, First: time.Second, Longest: time.Second, Limit: 10 * time.Second}
	err = starting.Do(ctx, func() error {
		err := p.ensureRunning(ctx, say)
		if err != nil && !strings.Contains(err.Error(), "is still in use") {
			return retry.Permanent(err)
		}
		return err
	})
	if err != nil {
		_ = os.Remove(p.socketDir) // if it is empty
		return err
	}
	password, err := os.ReadFile(p.path("password"))
	p.URL = (&url.URL{
		Scheme: "postgres", User: url.UserPassword(databaseUser, string(password)), Path: "/postgres",
		RawQuery: url.Values{"host": {p.socketDir}, "port": {"5432"}, "sslmode": {"disable"}}.Encode(),
	}).String()
	return err
}

// Close gives up the share, and stops the server if it was the last.
func (p *Postgres) Close() error {
	turn, err := flock.Take(context.Background(), p.path("turn.lock"), flock.Exclusive)
	if err != nil {
		return err
	}
	defer turn.Release()
	p.share.Release()
	last, err := flock.Try(p.path("users.lock"), flock.Exclusive)
	if last == nil {
		return err
	}
	defer last.Release()
	if err := p.stop(); err != nil {
		return err
	}
	removeSocketDir(p.socketDir)
	return nil
}

func (p *Postgres) path(names ...string) string {
	return filepath.Join(append([]string{p.dir}, names...)...)
}

// postmaster is what a running server says of itself in its pid file.
type postmaster struct {
	pid       int
	socketDir string
	status    string
}

// running returns the server that answers on the socket in the pid file, or nil.
// The socket's folder is this home's alone, so an answer also proves that the pid is the server's.
func (p *Postgres) running() *postmaster {
	data, err := os.ReadFile(p.path("cluster", "data", "postmaster.pid"))
	lines := strings.Split(string(data), "\n")
	if err != nil || len(lines) < 8 {
		return nil
	}
	pid, err := strconv.Atoi(lines[0])
	if err != nil {
		return nil
	}
	conn, err := net.Dial("unix", filepath.Join(lines[4], socketName))
	if err != nil {
		return nil
	}
	_ = conn.Close()
	return &postmaster{pid, lines[4], strings.TrimSpace(lines[7])}
}

func (p *Postgres) ensureRunning(ctx context.Context, say func(string)) error {
	var exited <-chan error
	for {
		m := p.running()
		if m != nil && m.status == "ready" {
			if m.socketDir != p.socketDir {
				return fmt.Errorf("another command has started it with its socket in %s; run this one again", m.socketDir)
			}
			return nil
		}
		if m == nil && exited == nil {
			var err error
			exited, err = p.launch(ctx, say)
			if err != nil {
				return err
			}
		}
		// An interrupt does not end this wait: the caller must get its share to stop the server again.
		select {
		case err := <-exited:
			log, _ := os.ReadFile(p.path("postgres.log"))
			return fmt.Errorf("the server ended (%w)%s; its log ends:\n%s", err, p.ifFull(), bytes.TrimSpace(log[max(0, len(log)-800):]))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// ifFull says so if the data's disk lacks room for a segment of the write-ahead log, since the server's own log may then be cut short.
func (p *Postgres) ifFull() string {
	var disk syscall.Statfs_t
	if syscall.Statfs(p.path("cluster"), &disk) != nil || float64(disk.Bavail)*float64(disk.Bsize) >= 16<<20 {
		return ""
	}
	return ", and its disk is full"
}

// launch starts the server, with a new cluster if there is none, and returns a channel for its end.
func (p *Postgres) launch(ctx context.Context, say func(string)) (<-chan error, error) {
	major, err := os.ReadFile(p.path("cluster", "data", "PG_VERSION"))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	bin, err := providePostgres(ctx, strings.TrimSpace(string(major)), say)
	if err != nil {
		return nil, err
	}
	as, err := openCluster(p.path("cluster"))
	if err != nil {
		return nil, err
	}
	defer as.close()
	if len(major) == 0 {
		if err := p.initialize(as, bin); err != nil {
			return nil, err
		}
	}
	if err := as.makePrivate(p.socketDir); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(p.path("postgres.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := as.command(filepath.Join(bin, "postgres"), "-D", as.path("data"), "-k", p.socketDir, "-p", "5432",
		"-c", "listen_addresses=", "-c", "max_connections=200", "-c", "max_wal_size=2GB")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		_ = cmd.Wait()
		exited <- errors.New(cmd.ProcessState.String())
	}()
	return exited, nil
}

// initialize makes the cluster beside its place and then moves it in, so that a kill leaves no half of one.
func (p *Postgres) initialize(as *cluster, bin string) error {
	password := rand.Text()
	if err := errors.Join(os.RemoveAll(p.path("cluster", "new")), os.WriteFile(p.path("password"), []byte(password), 0o600),
		os.WriteFile(p.path("cluster", "password"), []byte(password), 0o600), as.own(p.path("cluster", "password"))); err != nil {
		return err
	}
	defer os.Remove(p.path("cluster", "password"))
	out, err := as.command(filepath.Join(bin, "initdb"), "-D", as.path("new"), "-U", databaseUser, "-E", "UTF8", "--locale=C",
		"--auth=scram-sha-256", "--pwfile", as.path("password")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	return os.Rename(p.path("cluster", "new"), p.path("cluster", "data"))
}

func (p *Postgres) stop() error {
	m := p.running()
	if m == nil {
		return nil
	}
	if err := syscall.Kill(m.pid, syscall.SIGINT); err != nil { // Postgres's fast shutdown
		return fmt.Errorf("stop Postgres: %w", err)
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(p.path("cluster", "data", "postmaster.pid")); err != nil {
			return nil
		}
	}
	return fmt.Errorf("stop Postgres: process %d is still shutting down; see %s", m.pid, p.path("postgres.log"))
}
