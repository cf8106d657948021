package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"assay/internal/deadline"
	"assay/internal/fault"
	"assay/internal/monitor"
	"assay/orchestrator/access"
)

const defaultListen = "127.0.0.1:7420"

// listenFlags say where and how a command serves HTTP.
type listenFlags struct {
	address, cert, key string
	hosts              []string
}

func (f *listenFlags) register(cmd *cobra.Command, address string) {
	cmd.Flags().StringVar(&f.address, "listen", address, "the `address` to serve on; port 0 picks a free one")
	cmd.Flags().StringVar(&f.cert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	cmd.Flags().StringVar(&f.key, "tls-key", "", "the certificate's key, as a PEM `file`")
	cmd.Flags().StringSliceVar(&f.hosts, "allow-host", nil,
		"a host `name` to accept, besides localhost and IP addresses (also $ASSAY_ALLOW_HOST)")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// site is a command's HTTP server. It answers probes from the start, and all else once it has routes.
type site struct {
	*monitor.Monitor
	url string
	// routes may be added to while it serves. They are behind the guard, and each checks the role that it needs.
	routes *http.ServeMux
	// exposed says that other machines can reach it, and that it has no token.
	exposed bool
}

// listen starts a server, which stops when the command ends. Where other machines could reach it without
// a token, it refuses to, unless probesOnly says that it will then serve nothing but its probes.
func (a *app) listen(ctx context.Context, f *listenFlags, probesOnly bool) (*site, error) {
	host, port, err := net.SplitHostPort(f.address)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil {
		return nil, fault.Inputf("--listen must be a host and a port, such as %s, not %q", defaultListen, f.address)
	}
	guard := access.Guard{Hosts: append(f.hosts, a.env.AllowHosts...)}
	guard.Tokens, err = a.env.Tokens()
	if err != nil {
		return nil, err
	}
	s := &site{Monitor: monitor.New(), routes: http.NewServeMux(), exposed: !access.Loopback(host) && !guard.Tokens.Any()}
	switch {
	case s.exposed && !probesOnly:
		return nil, fault.Inputf("--listen %s is not a loopback address, and anyone who reaches it could run code; set %s, or use 127.0.0.1:%s",
			f.address, access.FullVariable, port)
	case len(guard.Hosts) > 0 && !guard.Tokens.Any():
		return nil, fault.Inputf("--allow-host lets other machines in, so it needs %s", access.FullVariable)
	}
	listener, err := f.open()
	if err != nil {
		return nil, err
	}
	s.url = fmt.Sprintf("http://%s/", listener.Addr())
	if f.cert != "" {
		s.url = fmt.Sprintf("https://%s/", listener.Addr())
	}
	if !s.exposed {
		s.routes.Handle("GET /metrics", access.Require(s.Metrics(), http.Error))
	}
	errorLog, _ := zap.NewStdLogAt(a.local.Log, zap.DebugLevel)
	server := &http.Server{
		Handler: s.Handler(guard.Handler(http.HandlerFunc(s.route))), ErrorLog: errorLog,
		BaseContext: func(net.Listener) context.Context { return ctx },
		// The API and the dashboard replace these two limits by each request's own.
		ReadTimeout: deadline.Stall, WriteTimeout: deadline.Stall,
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	context.AfterFunc(ctx, func() { s.NotReady("stopping") })
	a.local.OnClose(func() { _ = server.Close(); <-served })
	return s, nil
}

// route asks a client to try again while the process has no route for it yet.
func (s *site) route(w http.ResponseWriter, r *http.Request) {
	if _, pattern := s.routes.Handler(r); pattern == "" {
		http.Error(w, "This is not served here, or not yet; /readyz says whether Assay has started.", http.StatusServiceUnavailable)
		return
	}
	s.routes.ServeHTTP(w, r)
}

func (f *listenFlags) open() (net.Listener, error) {
	config := new(tls.Config)
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fault.Inputf("--tls-cert and --tls-key must be a certificate and its key, in PEM: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	listener, err := net.Listen("tcp", f.address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fault.Inputf("%s is in use; choose another port with --listen, or any free one with --listen 127.0.0.1:0", f.address)
	} else if err != nil || f.cert == "" {
		return listener, err
	}
	return tls.NewListener(listener, config), nil
}
