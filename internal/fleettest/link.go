package fleettest

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn" //nolint:depguard // it only reads the URL

	"assay/internal/testenv"
)

// Link is a way to Postgres that a test can cut.
type Link struct {
	// URL connects through the link.
	URL string

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

// NewLink forwards a loopback port to a database.
func NewLink(t testing.TB, databaseURL string) *Link {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL)
	testenv.Check(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	l := &Link{URL: (&url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Host: listener.Addr().String(),
		Path: "/" + config.Database, RawQuery: "sslmode=disable",
	}).String()}
	t.Cleanup(func() { _ = listener.Close(); l.Cut() })
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			l.forward(client, network, address)
		}
	}()
	return l
}

func (l *Link) forward(client net.Conn, network, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut {
		_ = client.Close()
		return
	}
	server, err := net.Dial(network, address) //nolint:noctx // it must serve the test's cleanups too
	if err != nil {
		_ = client.Close()
		return
	}
	l.conns = append(l.conns, client, server)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go pipe(client, server)
	go pipe(server, client)
}

// Cut breaks every connection, and refuses new ones until [Link.Mend].
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.cut, l.conns = true, nil
}

// Mend accepts connections again.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = false
}
