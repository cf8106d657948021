package relay_test

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"assay/internal/testenv"
	"assay/worker/sandbox/relay"
)

type stream struct {
	io.Reader
	io.WriteCloser
}

// running is a relay on this machine's own loopback interface.
type running struct {
	net.Listener
	t       *testing.T
	process *os.Process
	died    chan error
}

// onEachArch runs a test with this processor's program, and with the other's if QEMU's user mode is installed.
func onEachArch(t *testing.T, test func(*running)) {
	for name, emulator := range map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"} {
		t.Run(name, func(t *testing.T) {
			arch, err := relay.ArchOf(name)
			testenv.Check(t, err)
			file := filepath.Join(t.TempDir(), "relay")
			testenv.Check(t, os.WriteFile(file, arch.Program(), 0o755))
			cmd := exec.Command(file)
			if name != runtime.GOARCH {
				cmd = exec.Command(emulator, file)
				if cmd.Err != nil {
					t.Skip(cmd.Err)
				}
			}
			in, inErr := cmd.StdinPipe()
			out, outErr := cmd.StdoutPipe()
			testenv.Check(t, errors.Join(inErr, outErr, cmd.Start()))
			r := &running{t: t, process: cmd.Process, died: make(chan error, 1)}
			r.Listener, err = relay.Listen(t.Context(), arch, stream{out, in}, func(err error) { r.died <- err })
			testenv.Check(t, err)
			test(r)
			testenv.Check(t, r.Close())
			_ = cmd.Wait() // it must end with its input
			if len(r.died) > 0 {
				t.Errorf("it died: %v", <-r.died)
			}
		})
	}
}

func (r *running) dial() net.Conn {
	conn, err := net.Dial("tcp", r.Addr().String())
	testenv.Check(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r *running) connect() (client, server net.Conn) {
	client = r.dial()
	server, err := r.Accept()
	testenv.Check(r.t, err)
	return client, server
}

func (r *running) passes(from, to net.Conn, text string) {
	go func() { _, _ = io.WriteString(from, text) }()
	got := make([]byte, len(text))
	if _, err := io.ReadFull(to, got); err != nil || string(got) != text {
		r.t.Errorf("%d bytes came through changed, or with the error %v", len(text), err)
	}
}

func TestCarriesBothWays(t *testing.T) {
	onEachArch(t, func(r *running) {
		client, server := r.connect()
		for _, text := range []string{"x", strings.Repeat("seven \x00", 1<<20)} {
			r.passes(client, server, text)
			r.passes(server, client, text)
		}
		testenv.Check(r.t, server.Close())
		if _, err := client.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			r.t.Errorf("after the close: %v", err)
		}
	})
}

func TestAClientThatLeavesInMidAnswerEndsOnlyItsConnection(t *testing.T) {
	onEachArch(t, func(r *running) {
		for range 3 * relay.MaxConnections {
			client, server := r.connect()
			go func() {
				_, _ = client.Read(make([]byte, 1))
				_ = client.Close()
			}()
			for err := error(nil); err == nil; {
				_, err = server.Write(make([]byte, 10_000))
			}
		}
	})
}

func TestFurtherConnectionsWait(t *testing.T) {
	onEachArch(t, func(r *running) {
		var client, server net.Conn
		for range relay.MaxConnections {
			client, server = r.connect()
		}
		var closed atomic.Bool
		early := make(chan bool)
		r.dial()
		go func() {
			_, err := r.Accept()
			early <- err != nil || !closed.Load()
		}()
		for range 20 {
			r.passes(client, server, "the open ones go on")
		}
		closed.Store(true)
		testenv.Check(r.t, client.Close())
		if <-early {
			r.t.Error("one more connection should be accepted once another has closed, and no sooner")
		}
	})
}

func TestItsDeathIsToldBeforeItsConnectionsEnd(t *testing.T) {
	onEachArch(t, func(r *running) {
		_, server := r.connect()
		testenv.Check(r.t, r.process.Kill())
		if _, err := server.Read(make([]byte, 1)); err == nil || len(r.died) == 0 {
			r.t.Fatalf("the connection ended with %v, after %d reports", err, len(r.died))
		}
		<-r.died
		if _, err := r.Accept(); err == nil {
			r.t.Error("a dead relay accepts")
		}
	})
}

func TestAnotherProgramIsRefused(t *testing.T) {
	arch, err := relay.ArchOf("x86_64")
	testenv.Check(t, err)
	input, err := os.Create(filepath.Join(t.TempDir(), "input"))
	testenv.Check(t, err)
	_, err = relay.Listen(t.Context(), arch, stream{strings.NewReader("Welcome to this image"), input}, func(error) {})
	if err == nil || !strings.Contains(err.Error(), `"Welcome " is no reply`) {
		t.Errorf("got %v", err)
	}
}
