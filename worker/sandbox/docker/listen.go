package docker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"assay/worker/sandbox"
	"assay/worker/sandbox/relay"
)

// relayFolder is where a box's relays are on the host. It lies beside the subject's folders, so the engine sees it as it sees them.
func relayFolder(dir sandbox.Dir) string { return filepath.Join(string(dir), "relay") }

// createRelayFolder opens the folder to the keeper, whatever the umask.
func createRelayFolder(dir sandbox.Dir) error {
	return errors.Join(os.MkdirAll(relayFolder(dir), 0o755), os.Chmod(relayFolder(dir), 0o755))
}

// Listen implements [sandbox.Listener]. The relay runs as the keeper, so the subject can neither signal it nor reach its stream.
// It is built for the engine's processor, which need not be the image's.
func (b *box) Listen(ctx context.Context) (net.Listener, error) {
	arch, err := relay.ArchOf(b.sandbox.architecture)
	if err != nil {
		return nil, err
	}
	program, err := b.writeRelay(arch)
	if err != nil {
		return nil, fmt.Errorf("write the relay: %w", err)
	}
	stream, err := b.startRelay(ctx, b.Path(program))
	if err != nil {
		return nil, fmt.Errorf("start the relay: %w", err)
	}
	died := func(err error) {
		if b.closing.Err() == nil {
			sandbox.ReportDeath(ctx, err)
		}
	}
	listener, err := relay.Listen(ctx, arch, stream, func(err error) { died(fmt.Errorf("the container's relay ended: %w", err)) })
	if err != nil {
		err = fmt.Errorf("start the relay from %s, whose disk must not be mounted noexec: %w", filepath.Dir(string(b.dir)), err)
		died(err)
		return nil, err
	}
	context.AfterFunc(b.closing, func() { _ = listener.Close() })
	return listener, nil
}

func (b *box) writeRelay(arch *relay.Arch) (path string, err error) {
	// A child that is forked while the file is open for writing would make it fail to start.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := os.CreateTemp(relayFolder(b.dir), "relay-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(arch.Program())
	return file.Name(), errors.Join(err, file.Chmod(0o755), file.Close())
}

// relayStream is the relay's input and output.
type relayStream struct {
	net.Conn
	output *io.PipeReader
}

func (s relayStream) Read(p []byte) (int, error) { return s.output.Read(p) }

func (s relayStream) Close() error { return errors.Join(s.Conn.Close(), s.output.Close()) }

func (b *box) startRelay(ctx context.Context, program string) (io.ReadWriteCloser, error) {
	engine := b.sandbox.engine
	created, err := engine.ContainerExecCreate(ctx, b.name, container.ExecOptions{
		// A shell says on standard error why a program does not start, where an engine would use standard output.
		Cmd: []string{"/bin/sh", "-c", `exec "$0"`, program}, User: keeper, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return nil, err
	}
	attached, err := engine.ContainerExecAttach(ctx, created.ID, container.ExecAttachOptions{})
	if err != nil {
		return nil, err
	}
	output, stdout := io.Pipe()
	go func() {
		stderr := &sandbox.Capped{Limit: 1000}
		_, err := stdcopy.StdCopy(stdout, stderr, attached.Reader)
		if said := bytes.TrimSpace(stderr.Bytes()); len(said) > 0 {
			err = errors.New(string(said))
		} else if err == nil {
			err = errors.New("it was killed, or its container was")
		}
		stdout.CloseWithError(err)
	}()
	return relayStream{attached.Conn, output}, nil
}
