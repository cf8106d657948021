package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/embedded"
	"assay/internal/ledger"
	"assay/internal/queue"
)

var server struct {
	once     sync.Once
	postgres *embedded.Postgres
	err      error
}

// Main is the TestMain of a package whose tests use Postgres. Packages that run at once share one server.
func Main(m *testing.M) {
	code := m.Run()
	if server.postgres != nil {
		if err := server.postgres.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// DatabaseURL returns a new, empty database, which is dropped after the test.
func DatabaseURL(t testing.TB) string {
	t.Helper()
	server.once.Do(func() {
		server.postgres, server.err = embedded.StartPostgres(context.Background(), stateDir(), func(s string) { fmt.Fprintln(os.Stderr, s) })
	})
	if server.err != nil {
		Missing(t, "%v", server.err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server.postgres.URL, "CREATE DATABASE "+name)
	Exec(t, server.postgres.URL, "ALTER DATABASE "+name+" SET synchronous_commit = off")
	t.Cleanup(func() { Exec(t, server.postgres.URL, "DROP DATABASE "+name+" WITH (FORCE)") })
	u, err := url.Parse(server.postgres.URL)
	Check(t, err)
	u.Path = "/" + name
	return u.String()
}

// Exec runs a statement, for a test that must set up what the ledger itself never would.
func Exec(t testing.TB, databaseURL, sql string, args ...any) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, databaseURL)
	Check(t, err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql, args...)
	Check(t, err)
}

// Ledger returns a ledger on a new database.
func Ledger(t testing.TB) *ledger.Ledger {
	t.Helper()
	return OpenLedger(t, DatabaseURL(t))
}

// OpenLedger returns a ledger on a database.
func OpenLedger(t testing.TB, databaseURL string) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), databaseURL)
	Check(t, err)
	t.Cleanup(l.Close)
	return l
}

// Queue returns a queue on a new NATS server.
func Queue(t testing.TB) *queue.Queue {
	t.Helper()
	nats, err := embedded.StartNATS(t.TempDir())
	Check(t, err)
	t.Cleanup(nats.Close)
	q, err := nats.Connect(t.Context())
	Check(t, err)
	t.Cleanup(q.Close)
	return q
}
