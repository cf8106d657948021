package docker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"assay/worker/sandbox"
)

//go:embed launch.sh
var launch string

// killed is the status of a command that SIGKILL ended.
const killed = 137

func (b *box) Start(ctx context.Context, c sandbox.Cmd) (sandbox.Process, error) {
	if b.closing.Err() != nil {
		return nil, errors.New("the sandbox is closed")
	}
	engine, mark, env := b.sandbox.engine, rand.Text(), sandbox.Environment(b.env, c.Env)
	created, err := engine.ContainerExecCreate(ctx, b.name, container.ExecOptions{
		Cmd:  slices.Concat([]string{"/bin/sh", "-c", launch, mark, c.Argv[0]}, sandbox.KeepOddNames(env), c.Argv),
		User: b.sandbox.user.name, WorkingDir: cmp.Or(c.Dir, workPath), Env: env,
		AttachStdin: c.Stdin != nil, AttachStdout: true, AttachStderr: true,
	})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	stream, err := engine.ContainerExecAttach(ctx, created.ID, container.ExecAttachOptions{})
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	if c.Stdin != nil {
		go func() {
			_, _ = io.Copy(stream.Conn, c.Stdin)
			_ = stream.CloseWrite()
		}()
	}
	p := &process{
		box: b, id: created.ID, program: c.Argv[0], copied: make(chan struct{}),
		died:   func(err error) { sandbox.ReportDeath(ctx, err) },
		stdout: frame{to: cmp.Or(c.Stdout, io.Discard), mark: []byte("\x00" + mark)},
	}
	forget := context.AfterFunc(b.open, stream.Close)
	go func() {
		defer close(p.copied)
		_, p.broken = stdcopy.StdCopy(&p.stdout, cmp.Or(c.Stderr, io.Discard), stream.Reader)
		forget()
		stream.Close()
	}()
	return p, nil
}

type process struct {
	box         *box
	id, program string
	stdout      frame
	copied      chan struct{}
	broken      error
	// died makes the attempt that started it unsound.
	died func(error)
}

func (p *process) Wait() (sandbox.Exit, error) {
	<-p.copied
	out := &p.stdout
	if out.first == started && len(out.held) > 0 {
		_, _ = out.to.Write(out.held)
	}
	code, err := p.status()
	switch {
	case out.first == noProgram:
		return sandbox.Exit{}, fmt.Errorf("%s: %w", p.program, sandbox.ErrNoProgram)
	case p.box.closing.Err() != nil && (err != nil || out.ended.IsZero()):
		return sandbox.Exit{Code: killed}, nil
	case err != nil:
		err = fmt.Errorf("wait for %s: %w", p.program, err)
		p.died(err)
		return sandbox.Exit{}, err
	case out.first != started:
		return sandbox.Exit{}, fmt.Errorf("start %s: exit status %d: %s", p.program, code, bytes.TrimSpace(out.held))
	case out.ended.IsZero(): // its launcher was killed
		return sandbox.Exit{Code: code}, nil
	}
	return sandbox.Exit{Code: code, OutOfMemory: code != 0 && out.last == outOfMemory, Ran: out.ended.Sub(out.began)}, nil
}

// status asks the engine, since the subject could forge what its launcher prints.
func (p *process) status() (int, error) {
	if p.broken != nil {
		return 0, p.broken
	}
	ctx, engine := p.box.closing, p.box.sandbox.engine
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		state, err := engine.ContainerExecInspect(ctx, p.id)
		switch {
		case err != nil:
			return 0, err
		case state.Running:
			time.Sleep(pause)
		case p.stdout.first == started && p.stdout.ended.IsZero():
			return state.ExitCode, p.box.checkAlive(ctx)
		default:
			return state.ExitCode, nil
		}
	}
}

// checkAlive tells a subject that killed its own launcher from a container that was ended from
// outside, which is not the subject's answer. The engine's record of the state lags, so it starts a command.
func (b *box) checkAlive(ctx context.Context) error {
	engine := b.sandbox.engine
	created, err := engine.ContainerExecCreate(ctx, b.name, container.ExecOptions{Cmd: []string{"/bin/sh", "-c", ":"}})
	if err == nil {
		err = engine.ContainerExecStart(ctx, created.ID, container.ExecStartOptions{Detach: true})
	}
	if err != nil {
		return fmt.Errorf("its container has ended: %w", err)
	}
	return nil
}
