package embedded_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/testenv"
)

func TestPostgresIsClosedToOtherUsers(t *testing.T) {
	installed(t)
	home := t.TempDir()
	server := start(t, home)
	defer func() { testenv.Check(t, server.Close()) }()
	address, err := url.Parse(server.URL)
	testenv.Check(t, err)
	for _, path := range []string{address.Query().Get("host"), filepath.Join(home, "postgres", "password"),
		filepath.Join(home, "postgres", "cluster")} {
		info, err := os.Stat(path)
		testenv.Check(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
	}

	conn, err := pgx.Connect(t.Context(), server.URL)
	testenv.Check(t, err)
	defer conn.Close(t.Context())
	var listens string
	testenv.Check(t, conn.QueryRow(t.Context(), "SHOW listen_addresses").Scan(&listens))
	if listens != "" {
		t.Errorf("it listens on %s", listens)
	}
	address.User = url.UserPassword(address.User.Username(), "another")
	if _, err := pgx.Connect(t.Context(), address.String()); err == nil || !strings.Contains(err.Error(), "password authentication failed") {
		t.Errorf("with another password: %v", err)
	}
}
