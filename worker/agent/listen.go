package agent

import (
	"io"
	"log"
	"net"
	"net/http"
	"time"
)

func (s *segment) serveOnLoopback(handler http.Handler) (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return s.serve(listener, handler), nil
}

func (s *segment) serve(listener net.Listener, handler http.Handler) (url string) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	server.SetKeepAlivesEnabled(false) // a box may have few connections, and an idle one would keep a request waiting
	s.servers = append(s.servers, server)
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String()
}
