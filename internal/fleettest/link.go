package fleettest

import (
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn" //nolint:depguard // it only reads the URL

	"assay/internal/testenv"
)

// Link is a way to a server that a test can cut: a proxy on a loopback port.
type Link struct {
	// URL connects through the link.
	URL string

	mu    sync.Mutex
	cut   bool
	conns []net.Conn
	// stalled is nil, or is closed when bytes may pass again.
	stalled chan struct{}
}

// NewLink forwards a loopback port to a database.
func NewLink(t testing.TB, databaseURL string) *Link {
	t.Helper()
	return linkToPostgres(t, func() string { return databaseURL })
}

// linkToPostgres asks for the database's URL at each connection, since a stop and a start move its socket.
func linkToPostgres(t testing.TB, databaseURL func() string) *Link {
	t.Helper()
	config, err := pgconn.ParseConfig(databaseURL())
	testenv.Check(t, err)
	through := url.URL{
		Scheme: "postgres", User: url.UserPassword(config.User, config.Password), Path: "/" + config.Database, RawQuery: "sslmode=disable",
	}
	return newLink(t, through, func() (network, address string) {
		config, _ := pgconn.ParseConfig(databaseURL())
		return pgconn.NetworkAddress(config.Host, config.Port)
	})
}

func newLink(t testing.TB, through url.URL, server func() (network, address string)) *Link {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	through.Host = listener.Addr().String()
	l := &Link{URL: through.String()}
	t.Cleanup(func() { _ = listener.Close(); l.Cut() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			network, address := server()
			l.forward(client, network, address)
		}
	}()
	return l
}

func (l *Link) forward(client net.Conn, network, address string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cut || address == "" {
		_ = client.Close()
		return
	}
	server, err := net.Dial(network, address) //nolint:noctx // it must serve the test's cleanups too
	if err != nil {
		_ = client.Close()
		return
	}
	l.conns = append(l.conns, client, server)
	go l.pipe(client, server)
	go l.pipe(server, client)
}

func (l *Link) pipe(to, from net.Conn) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		l.mu.Lock()
		stalled := l.stalled
		l.mu.Unlock()
		if stalled != nil {
			<-stalled
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}

// Cut breaks every connection, and refuses new ones until [Link.Mend].
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		_ = conn.Close()
	}
	l.cut, l.conns = true, nil
	l.flow()
}

// Stall holds all bytes back until [Link.Mend], with no error at either end, as a network that drops packets does.
func (l *Link) Stall() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stalled == nil {
		l.stalled = make(chan struct{})
	}
}

// Mend lets connections and bytes pass again.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = false
	l.flow()
}

func (l *Link) flow() {
	if l.stalled != nil {
		close(l.stalled)
		l.stalled = nil
	}
}
