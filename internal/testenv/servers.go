package testenv

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"assay/internal/embedded"
	"assay/internal/ledger"
)

var server struct {
	once     sync.Once
	postgres *embedded.Postgres
	err      error
	// template names a database that has the schema, since copying one is quicker than migrating.
	migrating sync.Once
	template  string
}

// Main is the TestMain of a package whose tests use Postgres. Packages that run at once share one server.
func Main(m *testing.M) {
	code := m.Run()
	if server.postgres != nil {
		dropped := execute(server.postgres.URL, "DROP DATABASE IF EXISTS "+cmp.Or(server.template, "no_template"))
		if err := errors.Join(dropped, server.postgres.Close()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// DatabaseURL returns a new, empty database, which is dropped after the test.
func DatabaseURL(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template1")
}

// MigratedURL is [DatabaseURL] for a database that has the schema.
func MigratedURL(t testing.TB) string {
	t.Helper()
	startServer(t)
	server.migrating.Do(func() {
		server.template = "template_" + strings.ToLower(rand.Text())
		Exec(t, server.postgres.URL, "CREATE DATABASE "+server.template)
		l, err := ledger.Open(t.Context(), urlOf(t, server.template))
		Check(t, err)
		l.Close()
	})
	return copyOf(t, server.template)
}

func startServer(t testing.TB) {
	t.Helper()
	server.once.Do(func() {
		server.postgres, server.err = embedded.StartPostgres(context.Background(), stateDir(), func(s string) { fmt.Fprintln(os.Stderr, s) })
	})
	if server.err != nil {
		Missing(t, "%v", server.err)
	}
}

func copyOf(t testing.TB, template string) string {
	t.Helper()
	startServer(t)
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, server.postgres.URL, "CREATE DATABASE "+name+" TEMPLATE "+template)
	Exec(t, server.postgres.URL, "ALTER DATABASE "+name+" SET synchronous_commit = off")
	t.Cleanup(func() { Exec(t, server.postgres.URL, "DROP DATABASE "+name+" WITH (FORCE)") })
	return urlOf(t, name)
}

func urlOf(t testing.TB, database string) string {
	u, err := url.Parse(server.postgres.URL)
	Check(t, err)
	u.Path = "/" + database
	return u.String()
}

// Exec runs a statement, for a test that must set up what the ledger itself never would.
func Exec(t testing.TB, databaseURL, sql string, args ...any) {
	t.Helper()
	Check(t, execute(databaseURL, sql, args...))
}

func execute(databaseURL, sql string, args ...any) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql, args...)
	return err
}

// Ledger returns a ledger on a new database.
func Ledger(t testing.TB) *ledger.Ledger {
	t.Helper()
	return OpenLedger(t, MigratedURL(t))
}

// OpenLedger returns a ledger on a database.
func OpenLedger(t testing.TB, databaseURL string) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), databaseURL)
	Check(t, err)
	t.Cleanup(l.Close)
	return l
}
