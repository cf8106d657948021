package relay

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Linux's constants, which are the same on both processors, and not those of the system that the worker runs on.
const (
	afInet       = 2
	sockStream   = 1
	sockNonblock = 0x800
	ipprotoTCP   = 6
	tcpNodelay   = 1
	msgNosignal  = 0x4000
	shutRdwr     = 2
	pollIn       = 1
	pollOut      = 4
	pollfdSize   = 8
	maxErrno     = 4095
)

const errAgain errno = 11

// errno is how a system call failed.
type errno int

func (e errno) Error() string { return fmt.Sprintf("a system call failed with errno %d", int(e)) }

// program is the running relay. It makes one call at a time, so none but ppoll may block.
type program struct {
	*Arch
	stream io.ReadWriter
	// life ends with the stream, and has the cause.
	life context.Context
	end  context.CancelCauseFunc
	// waits go to the goroutine that polls.
	waits chan wait

	// mu keeps messages whole. latest is closed once the reply to the latest of them is read.
	mu     sync.Mutex
	latest chan struct{}
}

// reply is complete once done is closed.
type reply struct {
	done   chan struct{}
	result int
	err    error
}

// send asks for a system call. It finds in at dataAddress, and out is filled from there afterwards.
func (p *program) send(number int, in, out []byte, args ...int) *reply {
	words := [headSize / word]int{0: number, 7: word + len(out), 8: len(in)}
	copy(words[1:7], args)
	message := make([]byte, 0, headSize+len(in))
	for _, w := range words {
		message = binary.LittleEndian.AppendUint64(message, uint64(w))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	r, earlier := &reply{done: make(chan struct{})}, p.latest
	p.latest = r.done
	go func() {
		defer close(r.done)
		<-earlier
		r.result, r.err = p.receive(out)
	}()
	if _, err := p.stream.Write(append(message, in...)); err != nil {
		p.end(err)
	}
	return r
}

func (p *program) receive(out []byte) (int, error) {
	var result int64
	err := binary.Read(p.stream, binary.LittleEndian, &result)
	if err == nil {
		_, err = io.ReadFull(p.stream, out)
	}
	switch {
	case err != nil:
		p.end(err)
	case result < -maxErrno || result > maxData:
		p.end(fmt.Errorf("%q is no reply of the relay", binary.LittleEndian.AppendUint64(nil, uint64(result))))
	case result < 0:
		return 0, errno(-result)
	default:
		return int(result), nil
	}
	return 0, context.Cause(p.life)
}

func (p *program) call(number int, in, out []byte, args ...int) (int, error) {
	r := p.send(number, in, out, args...)
	<-r.done
	return r.result, r.err
}

// wait is a goroutine's wish to know when a descriptor is ready, or has failed.
type wait struct {
	fd, events int
	ready      chan struct{}
}

func (p *program) await(fd, events int) {
	w := wait{fd, events, make(chan struct{})}
	select {
	case p.waits <- w:
	case <-p.life.Done():
	}
	select {
	case <-w.ready:
	case <-p.life.Done():
	}
}

// callWhenReady makes a call on a descriptor, again and again while it would block.
func (p *program) callWhenReady(events, number int, in, out []byte, fd int, args ...int) (int, error) {
	for {
		result, err := p.call(number, in, out, append([]int{fd}, args...)...)
		if !errors.Is(err, errAgain) {
			return result, err
		}
		p.await(fd, events)
	}
}

// poll keeps the program in ppoll whenever it has nothing else to do, which also shows at once when it dies.
// The program's own input is polled too, so that any other call ends the wait.
func (p *program) poll() {
	var waits []wait
	for {
		polled := append([]wait{{fd: 0, events: pollIn}}, waits...)
		var fds []byte
		for _, w := range polled {
			fds = binary.LittleEndian.AppendUint64(fds, uint64(w.fd|w.events<<32))
		}
		waits = nil
		r := p.send(p.ppoll, fds, fds, dataAddress, len(polled))
		select {
		case <-r.done:
		case w := <-p.waits:
			waits = append(waits, w)
			p.send(p.getpid, nil, nil)
			<-r.done
		}
		if r.err != nil {
			p.end(r.err)
			return
		}
		for i := 1; i < len(polled); i++ {
			if happened := binary.LittleEndian.Uint16(fds[i*pollfdSize+6:]); happened != 0 {
				close(polled[i].ready)
			} else {
				waits = append(waits, polled[i])
			}
		}
	}
}
