package relay

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
)

// MaxConnections is how many connections are open at once. Further ones wait in the container's kernel, as do the bytes of
// each beyond 64 KB in either direction.
const MaxConnections = 32

const backlog = 1024

type listener struct {
	*program
	fd      int
	address *net.TCPAddr
	// open has an element for each connection.
	open chan struct{}
	// running counts all goroutines. mu keeps one from being added once they are waited for.
	running sync.WaitGroup
	mu      sync.Mutex
}

// Listen opens a port on 127.0.0.1 where the program runs, given its input and output. The listener's address is that port.
// If the program ends or fails after that, and before the listener is closed, died is called, and then its connections
// end. Closing the listener closes them too, and the stream, as a failure of Listen does.
func Listen(ctx context.Context, arch *Arch, stream io.ReadWriteCloser, died func(error)) (net.Listener, error) {
	p := &program{Arch: arch, stream: stream, waits: make(chan wait), latest: make(chan struct{})}
	close(p.latest)
	life, end := context.WithCancelCause(context.Background())
	var ending sync.Once
	var listening atomic.Bool
	p.life, p.end = life, func(cause error) {
		ending.Do(func() {
			if listening.Load() && cause != net.ErrClosed { //nolint:errorlint // the stream's own error may wrap it
				died(cause)
			}
			end(cause)
			_ = stream.Close()
		})
	}
	l := &listener{program: p, open: make(chan struct{}, MaxConnections)}
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	if err := l.bindPort(); err != nil {
		_ = l.Close()
		return nil, err
	}
	listening.Store(true)
	l.start(l.poll)
	return l, nil
}

// bindPort takes a free port. Without SO_REUSEPORT, no other process can share it.
func (l *listener) bindPort() (err error) {
	const sockaddrSize = 16
	// A sockaddr_in, whose bytes 2 and 3 are the port, and its size for getsockname.
	address := []byte{afInet, 0, 0, 0, 127, 0, 0, 1, sockaddrSize: sockaddrSize, 0, 0, 0}
	on := []byte{1, 0, 0, 0}
	l.fd, err = l.call(l.socket, nil, nil, afInet, sockStream|sockNonblock)
	step := func(number int, in, out []byte, args ...int) {
		if err == nil {
			_, err = l.call(number, in, out, args...)
		}
	}
	step(l.setsockopt, on, nil, l.fd, ipprotoTCP, tcpNodelay, dataAddress, len(on)) // each connection inherits it
	step(l.bind, address, nil, l.fd, dataAddress, sockaddrSize)
	step(l.listen, nil, nil, l.fd, backlog)
	step(l.getsockname, address, address, l.fd, dataAddress, dataAddress+sockaddrSize)
	if err != nil {
		return fmt.Errorf("open a port: %w", err)
	}
	l.address = &net.TCPAddr{IP: address[4:8], Port: int(binary.BigEndian.Uint16(address[2:]))}
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }

func (l *listener) Close() error {
	l.end(net.ErrClosed)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running.Wait()
	return nil
}

// start runs fn in a goroutine that Close waits for, unless the program has ended.
func (l *listener) start(fn func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.life.Err() != nil {
		return false
	}
	l.running.Go(fn)
	return true
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case l.open <- struct{}{}:
	case <-l.life.Done():
		return nil, context.Cause(l.life)
	}
	fd, err := l.callWhenReady(pollIn, l.accept4, nil, nil, l.fd, 0, 0, sockNonblock)
	if err != nil {
		l.end(err)
	}
	// A pipe gives the connection its deadlines, and contains no bytes.
	accepted, pipe := net.Pipe()
	if !l.start(func() { l.forward(connection{l.program, fd}, pipe) }) {
		return nil, context.Cause(l.life)
	}
	return accepted, nil
}

// forward copies both ways until either side closes.
func (l *listener) forward(c connection, pipe net.Conn) {
	defer context.AfterFunc(l.life, func() { _ = pipe.Close() })()
	var reading sync.WaitGroup
	reading.Go(func() {
		_, _ = io.CopyBuffer(pipe, c, make([]byte, maxData))
		_ = pipe.Close()
	})
	_, _ = io.CopyBuffer(c, pipe, make([]byte, maxData))
	_ = pipe.Close()
	// This ends the reader's wait. The descriptor stays until then, since the next connection gets its number.
	_, _ = l.call(l.shutdown, nil, nil, c.fd, shutRdwr)
	reading.Wait()
	_, _ = l.call(l.close, nil, nil, c.fd)
	<-l.open
}

// connection is a socket of the program. It takes at most maxData bytes at a time.
type connection struct {
	*program
	fd int
}

func (c connection) Read(p []byte) (int, error) {
	c.await(c.fd, pollIn) // the reply has all of p, even if nothing was read
	n, err := c.callWhenReady(pollIn, c.read, nil, p, c.fd, dataAddress, len(p))
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (c connection) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = c.callWhenReady(pollOut, c.sendto, p[written:], nil, c.fd, dataAddress, len(p)-written, msgNosignal)
		written += n
	}
	return written, err
}
