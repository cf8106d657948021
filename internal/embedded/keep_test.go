package embedded_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"assay/internal/testenv"
)

// kill ends a home's postmaster with SIGKILL.
func kill(t *testing.T, home string) {
	text, err := os.ReadFile(filepath.Join(home, "postgres", "cluster", "data", "postmaster.pid"))
	testenv.Check(t, err)
	var pid int
	_, err = fmt.Sscan(string(text), &pid)
	testenv.Check(t, err)
	testenv.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	testenv.Eventually(t, "the postmaster is gone", func() bool { return syscall.Kill(pid, 0) != nil })
}

func TestADeadServerComesBackAtItsAddressOrTheCauseIsGiven(t *testing.T) {
	installed(t)
	home := testenv.TempDir(t)
	first := start(t, home)
	testenv.Exec(t, first.URL, "CREATE TABLE kept ()")

	kill(t, home)
	newcomer := start(t, home)
	if newcomer.URL != first.URL {
		t.Error("a new command has started the server at another address")
	}
	testenv.Check(t, newcomer.Close())

	kill(t, home)
	keeping, stop := context.WithCancel(t.Context())
	kept := make(chan error)
	go func() { kept <- first.Keep(keeping, time.Hour, func(string) {}) }()
	testenv.Eventually(t, "the server answers again", func() bool {
		conn, err := pgx.Connect(t.Context(), first.URL)
		return err == nil && conn.Close(t.Context()) == nil
	})
	testenv.Exec(t, first.URL, "TABLE kept")
	stop()
	testenv.Check(t, <-kept)

	kill(t, home)
	testenv.Write(t, home, map[string]string{"postgres/cluster/data/postgresql.auto.conf": "no_such_setting = 1\n"})
	if err := first.Keep(t.Context(), time.Second, func(string) {}); err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("got %v, want the cause from the server's log", err)
	}
	testenv.Check(t, first.Close())
}
