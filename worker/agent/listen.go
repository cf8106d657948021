package agent

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

const socketName = "api.sock"

// listen opens the way from the box to the pass, and returns the variables that tell the CLI of it.
func (s *segment) listen() (map[string]string, error) {
	access := map[string]string{"ANTHROPIC_API_KEY": s.pass.Token}
	if !s.shell.Isolated {
		address, err := s.serveOnLoopback(s.pass)
		access["ANTHROPIC_BASE_URL"] = address
		return access, err
	}
	listener, err := listenIn(s.door.Work())
	if err != nil {
		return nil, err
	}
	s.serve(listener, s.pass)
	// The URL gives only the scheme and the Host header.
	access["ANTHROPIC_BASE_URL"], access["ANTHROPIC_UNIX_SOCKET"] = "http://127.0.0.1", s.shell.Box.Path(filepath.Join(s.door.Work(), socketName))
	return access, nil
}

func (s *segment) serveOnLoopback(handler http.Handler) (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	s.serve(listener, handler)
	return "http://" + listener.Addr().String(), nil
}

func (s *segment) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	s.servers = append(s.servers, server)
	go func() { _ = server.Serve(listener) }()
}

// listenIn makes a socket in a folder, for any user. A socket's address holds about 100 bytes, so it
// is bound through a short link.
func listenIn(dir string) (net.Listener, error) {
	short, err := os.MkdirTemp("/tmp", "assay-")
	if err != nil {
		if short, err = os.MkdirTemp("", "assay-"); err != nil {
			return nil, err
		}
	}
	defer os.RemoveAll(short)
	if err := os.Symlink(dir, filepath.Join(short, "d")); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(short, "d", socketName))
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(filepath.Join(dir, socketName), 0o666); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}
