package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"time"

	"assay/internal/fleettest"
	"assay/internal/testenv"
)

// member is a process of the fleet, with a home and links of its own. It is started again whenever
// it ends, as a service manager would.
type member struct {
	fleet          *fleet
	name, home     string
	log            string
	postgres, nats *fleettest.Link

	mu sync.Mutex
	// process is nil between two lives, and from is where this life's part of the log starts.
	process *os.Process
	from    int
	// sent is the signal that should end this life, if any, and retired says that it is the last.
	sent    syscall.Signal
	retired bool
	ended   chan struct{}
}

func (f *fleet) newMember(name string, args ...string) *member {
	m := &member{
		fleet: f, name: name, home: testenv.TempDir(f.t), postgres: f.postgres.Link(), nats: f.nats.Link(), ended: make(chan struct{}),
	}
	if f.prepareHome != nil {
		f.prepareHome(m)
	}
	m.log = filepath.Join(f.t.TempDir(), "log")
	log, err := os.Create(m.log)
	testenv.Check(f.t, err)
	env := append(slices.Clone(f.Env), "ASSAY_HOME="+m.home, "ASSAY_DATABASE_URL="+m.postgres.URL, "ASSAY_NATS_URL="+m.nats.URL,
		"ASSAY_JOB_MEMORY=64MB")
	go func() {
		defer close(m.ended)
		defer log.Close()
		for {
			cmd := f.Command(args...)
			cmd.Env, cmd.Stdout, cmd.Stderr = env, log, log
			if !m.live(cmd) {
				return
			}
			time.Sleep(200 * time.Millisecond)
		}
	}()
	f.t.Cleanup(func() {
		<-m.ended
		if f.t.Failed() {
			said := m.said(0)
			f.t.Logf("%s said:\n%s", name, said[max(0, len(said)-4000):])
		}
	})
	return m
}

// live runs one life, and reports whether another should follow.
func (m *member) live(cmd *exec.Cmd) bool {
	t := m.fleet.t
	m.mu.Lock()
	defer m.mu.Unlock()
	m.from, m.sent = len(m.said(0)), 0
	if m.retired || cmd.Start() != nil {
		return false
	}
	m.process = cmd.Process
	m.mu.Unlock()
	err := cmd.Wait()
	m.mu.Lock()
	m.process = nil
	switch {
	case t.Context().Err() != nil:
		return false
	case m.sent == syscall.SIGKILL, m.sent == syscall.SIGTERM && err == nil:
	case m.sent == 0 && cmd.ProcessState.ExitCode() == 1 && !readyLine.Match(m.said(m.from)): // a server was away at its start
	default:
		t.Errorf("%s ended with %s, after the signal %d", m.name, cmd.ProcessState, m.sent)
	}
	return true
}

func (m *member) said(from int) []byte {
	text, _ := os.ReadFile(m.log)
	return text[from:]
}

// readyLine matches what a worker or an orchestrator says once it has started.
var readyLine = regexp.MustCompile(`worker (w-\w+) takes jobs|http://127`)

// awaitReady waits until the member has started, and returns its id if it is a worker.
func (m *member) awaitReady() (id string) {
	testenv.Eventually(m.fleet.t, m.name+" has started", func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		found := readyLine.FindSubmatch(m.said(m.from))
		if found != nil {
			id = string(found[1])
		}
		return found != nil && m.process != nil && m.sent == 0
	})
	return id
}

func (m *member) signal(s syscall.Signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s == syscall.SIGKILL || s == syscall.SIGTERM {
		m.sent = s
	}
	if m.process != nil {
		_ = m.process.Signal(s)
	}
}

// retire stops the member in good order and for good.
func (m *member) retire() {
	m.awaitReady()
	m.mu.Lock()
	m.retired = true
	m.mu.Unlock()
	m.signal(syscall.SIGTERM)
	<-m.ended
}
