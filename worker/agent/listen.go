package agent

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"assay/worker/sandbox"
)

// listen opens the way from the box to the proxy, and returns the variables that tell the CLI of it.
func (s *segment) listen(ctx context.Context) (map[string]string, error) {
	listener, err := sandbox.Listen(ctx, s.shell.Box)
	if err != nil {
		return nil, err
	}
	// A proxy that the arm names, as for its setup, is not the way to the gateway.
	direct := strings.TrimPrefix(cmp.Or(s.shell.Env["no_proxy"], s.shell.Env["NO_PROXY"])+",127.0.0.1", ",")
	return map[string]string{
		"ANTHROPIC_API_KEY": s.proxy.Token, "ANTHROPIC_BASE_URL": s.serve(listener, s.proxy), "NO_PROXY": direct, "no_proxy": direct,
	}, nil
}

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
