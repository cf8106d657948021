package fleettest

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"assay/internal/embedded"
	"assay/internal/testenv"
)

// Postgres is a server of one test's own, which it may stop and start.
type Postgres struct {
	t       testing.TB
	home    string
	running *embedded.Postgres
	url     atomic.Value
}

// NewPostgres starts a server on a new cluster.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	testenv.DatabaseURL(t) // skips the test where there is no Postgres to be had
	p := &Postgres{t: t, home: testenv.TempDir(t)}
	p.Start()
	t.Cleanup(p.Stop)
	return p
}

// Start returns once the server answers.
func (p *Postgres) Start() {
	p.t.Helper()
	var err error
	p.running, err = embedded.StartPostgres(p.t.Context(), p.home, func(string) {})
	testenv.Check(p.t, err)
	p.url.Store(p.running.URL)
}

// Stop shuts the server down in good order.
func (p *Postgres) Stop() {
	p.t.Helper()
	if running := p.running; running != nil {
		p.running = nil
		testenv.Check(p.t, running.Close())
	}
}

// Crash ends the server without a checkpoint, so that its next start must recover.
func (p *Postgres) Crash() {
	p.t.Helper()
	pidFile := filepath.Join(p.home, "postgres", "cluster", "data", "postmaster.pid")
	text, err := os.ReadFile(pidFile)
	testenv.Check(p.t, err)
	var pid int
	_, err = fmt.Sscan(string(text), &pid)
	testenv.Check(p.t, err)
	testenv.Check(p.t, syscall.Kill(pid, syscall.SIGQUIT))
	testenv.Eventually(p.t, "Postgres has ended", func() bool { return syscall.Kill(pid, 0) != nil })
	p.Stop()
}

// Link returns a new way to the server, whose URL outlasts restarts.
func (p *Postgres) Link() *Link {
	return linkToPostgres(p.t, func() string { return p.url.Load().(string) })
}

// NATS is a JetStream server in a process of its own, which a test may kill.
type NATS struct {
	t       testing.TB
	process *exec.Cmd
	address atomic.Value
}

// natsName is the name under which a test's program is a NATS server.
const natsName = "fleettest-nats"

func init() {
	if len(os.Args) != 2 || os.Args[0] != natsName {
		return
	}
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoLog: true, JetStream: true, StoreDir: os.Args[1],
	})
	if err == nil {
		s.Start()
		if s.ReadyForConnections(time.Minute) {
			fmt.Println(s.Addr())
			_, _ = io.Copy(io.Discard, os.Stdin) // which closes when the test ends, however it does
		}
	}
	os.Exit(1)
}

// NewNATS starts a server.
func NewNATS(t testing.TB) *NATS {
	t.Helper()
	n := &NATS{t: t}
	n.Start()
	t.Cleanup(n.Kill)
	return n
}

// Start starts the server with an empty store.
func (n *NATS) Start() {
	n.t.Helper()
	self, err := os.Executable()
	testenv.Check(n.t, err)
	n.process = &exec.Cmd{Path: self, Args: []string{natsName, n.t.TempDir()}}
	_, err = n.process.StdinPipe()
	testenv.Check(n.t, err)
	said, err := n.process.StdoutPipe()
	testenv.Check(n.t, err)
	testenv.Check(n.t, n.process.Start())
	address, err := bufio.NewReader(said).ReadString('\n')
	testenv.Check(n.t, err)
	n.address.Store(strings.TrimSpace(address))
}

// Kill ends the server at once.
func (n *NATS) Kill() {
	n.address.Store("") // its port may be another's next
	_ = n.process.Process.Kill()
	_ = n.process.Wait()
}

// Link returns a new way to the server, whose URL outlasts restarts.
func (n *NATS) Link() *Link {
	return newLink(n.t, url.URL{Scheme: "nats"}, func() (network, address string) { return "tcp", n.address.Load().(string) })
}
