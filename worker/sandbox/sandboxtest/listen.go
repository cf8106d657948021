package sandboxtest

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"strings"

	"assay/internal/testenv"
	"assay/worker/sandbox"
	"assay/worker/soundness"
)

// caller is a program in the box that has connected to a listener, with the connection as its descriptor 3.
type caller struct {
	b       *box
	conn    net.Conn
	process sandbox.Process
}

func (b *box) listen() net.Listener {
	listener, err := sandbox.Listen(b.Context(), b.box)
	testenv.Check(b, err)
	if !strings.HasPrefix(listener.Addr().String(), "127.0.0.1:") {
		b.Fatalf("it listens on %s", listener.Addr())
	}
	b.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (b *box) call(listener net.Listener, script string) caller {
	address := strings.Replace(listener.Addr().String(), ":", "/", 1)
	process, err := b.box.Start(b.Context(), sandbox.Cmd{Argv: []string{"bash", "-c", "exec 3<>/dev/tcp/" + address + "; " + script}})
	testenv.Check(b, err)
	conn, err := listener.Accept()
	testenv.Check(b, err)
	return caller{b, conn, process}
}

// echoes checks that data comes back while the connection stays open.
func (c caller) echoes(data []byte) {
	go func() { _, _ = c.conn.Write(data) }()
	back := make([]byte, len(data))
	if _, err := io.ReadFull(c.conn, back); err != nil || !bytes.Equal(back, data) {
		c.b.Fatalf("%d bytes came back changed, or with the error %v", len(data), err)
	}
}

func (c caller) ends() {
	testenv.Check(c.b, c.conn.Close())
	if exit, err := c.process.Wait(); err != nil || exit.Code != 0 {
		c.b.Errorf("%+v, %v", exit, err)
	}
}

const echo = "cat <&3 >&3"

// connections are open at once, and one that nobody reads holds up no other.
func connections(b *box) {
	listener := b.listen()
	unread, first, second := b.call(listener, "cat /dev/zero >&3; true"), b.call(listener, echo), b.call(listener, echo)
	for _, c := range []caller{second, first, second} {
		c.echoes([]byte("\x00"))
	}
	first.ends()
	second.echoes([]byte("still open"))
	second.ends()
	unread.ends()
}

func largeBody(b *box) {
	testenv.Slow(b)
	body := make([]byte, 32<<20)
	_, _ = rand.Read(body)
	c := b.call(b.listen(), echo)
	c.echoes(body)
	c.ends()
}

// closes reach the other side, after all that was sent before them.
func closes(b *box) {
	listener := b.listen()
	c := b.call(listener, "echo last >&3")
	if said, err := io.ReadAll(c.conn); err != nil || string(said) != "last\n" {
		b.Errorf("before the box's close: %q, %v", said, err)
	}
	c.ends()
	c = b.call(listener, `[ "$(wc -c <&3)" -eq 300000 ]`)
	_, err := c.conn.Write(make([]byte, 300_000))
	testenv.Check(b, err)
	c.ends()
}

func listenerEndsWithBox(b *box) {
	own, ok := b.box.(sandbox.Listener)
	if !ok {
		return // the listener is the worker's
	}
	ctx, watch := new(soundness.Monitor).Begin(b.Context())
	listener, err := own.Listen(ctx)
	testenv.Check(b, err)
	testenv.Check(b, b.box.Close())
	if _, err := listener.Accept(); err == nil {
		b.Error("the listener outlived its box")
	}
	if fault := watch.End(false); fault != nil && fault.Reason == soundness.ReasonSandboxDied {
		b.Errorf("closing a box is no fault: %v", fault)
	}
	if _, err := own.Listen(b.Context()); err == nil {
		b.Error("a closed box listens")
	}
}
