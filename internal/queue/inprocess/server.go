// Package inprocess runs NATS inside a command that works without a fleet.
package inprocess

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"assay/internal/queue"
)

// Server is a JetStream server inside this process. It listens on no port, so it is closed to everyone else.
type Server struct {
	server *server.Server
}

// Start starts the server. Its streams are in memory; JetStream only asks for a folder under home.
func Start(home string) (*Server, error) {
	dir := filepath.Join(home, "nats")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: dir, JetStreamMaxMemory: 256 << 20,
	})
	if err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	s.Start()
	if !s.ReadyForConnections(time.Minute) {
		s.Shutdown()
		return nil, errors.New("start NATS: the embedded server did not become ready")
	}
	return &Server{s}, nil
}

// Connect opens a queue on the server.
func (n *Server) Connect(ctx context.Context) (*queue.Queue, error) {
	return queue.Connect(ctx, "", nats.InProcessServer(n.server))
}

// Close stops the server.
func (n *Server) Close() {
	n.server.Shutdown()
	n.server.WaitForShutdown()
}
