package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Processes is the sandbox of plain processes. It gives a scrubbed environment and a private HOME,
// and kills all descendants, also when the worker is killed. It isolates neither files nor network.
type Processes struct{}

// Name implements [Sandbox].
func (Processes) Name() string { return "process" }

// Image implements [Sandbox].
func (Processes) Image(context.Context, string) (string, error) { return "", nil }

// FixedPaths implements [Sandbox].
func (Processes) FixedPaths() bool { return false }

// The worker's variables that a process gets: where programs are, and with the network, whom to trust.
var (
	hostVariables  = []string{"PATH", "DOTNET_ROOT"}
	trustVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}
)

// Open implements [Sandbox].
func (Processes) Open(_ context.Context, spec Spec) (Box, error) {
	env := BaseEnv(spec.Dir.Home(), spec.Dir.Temp(), spec.Network)
	maps.Copy(env, inherit(hostVariables...))
	if spec.Network {
		maps.Copy(env, inherit(trustVariables...))
	}
	if spec.Hides != nil {
		path, err := shadow(spec, env["PATH"])
		if err != nil {
			return nil, err
		}
		env["PATH"] = path
	}
	return &processBox{dir: spec.Dir, env: env}, spec.Dir.Create()
}

type processBox struct {
	dir Dir
	env map[string]string

	mu     sync.Mutex
	closed bool
	// lifelines keep the supervisors from killing their commands; supervisors counts those alive.
	lifelines   []*os.File
	supervisors sync.WaitGroup
	living      sync.Map // their process ids
}

func (b *processBox) Path(host string) string { return host }

func (b *processBox) Start(ctx context.Context, c Cmd) (Process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	self, err := ownProgram()
	if err != nil || b.closed {
		return nil, cmp.Or(err, errors.New("the sandbox is closed"))
	}
	var ours, theirs pipeEnds
	defer func() { theirs.close() }()
	lifeline, report := pipe(&ours, &theirs, true), pipe(&ours, &theirs, false)
	stdin, stdout, stderr := pipe(&ours, &theirs, true), pipe(&ours, &theirs, false), pipe(&ours, &theirs, false)
	cmd := &exec.Cmd{
		Path: self, Args: append([]string{supervisorName}, c.Argv...), Dir: cmp.Or(c.Dir, b.dir.Work()), Env: Environment(b.env, c.Env),
		Stdin: stdin.theirs, Stdout: stdout.theirs, Stderr: stderr.theirs, ExtraFiles: []*os.File{lifeline.theirs, report.theirs},
		// Its own session: Ctrl-C is for assay, which then stops the command in order.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	err = ours.err
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		ours.close()
		return nil, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	b.lifelines = append(b.lifelines, lifeline.ours)
	b.living.Store(cmd.Process.Pid, true)
	b.supervisors.Go(func() {
		defer b.living.Delete(cmd.Process.Pid)
		_ = cmd.Wait()
	})
	go func() {
		if c.Stdin != nil {
			_, _ = io.Copy(stdin.ours, c.Stdin)
		}
		_ = stdin.ours.Close()
	}()
	return &process{
		program: c.Argv[0], report: report.ours, outputs: []*drain{startDrain(stdout.ours, c.Stdout), startDrain(stderr.ours, c.Stderr)},
		died: func(err error) { ReportDeath(ctx, err) },
	}, nil
}

func (b *processBox) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, lifeline := range b.lifelines {
		_ = lifeline.Close()
	}
	b.closed, b.lifelines = true, nil
	b.supervisors.Wait()
	return nil
}

type process struct {
	program string
	report  *os.File
	outputs []*drain
	// died makes the attempt that started it unsound.
	died func(error)
}

func (p *process) Wait() (Exit, error) {
	defer p.report.Close()
	var r report
	err := json.NewDecoder(p.report).Decode(&r)
	for _, output := range p.outputs {
		output.finish()
	}
	switch {
	case err != nil:
		err = fmt.Errorf("the supervisor of %s was killed: %w", p.program, err)
		p.died(err)
		return Exit{}, err
	case r.Absent:
		return Exit{}, fmt.Errorf("%s: %w", p.program, ErrNoProgram)
	case r.Error != "":
		return Exit{}, fmt.Errorf("start %s: %s", p.program, r.Error)
	}
	return r.Exit, nil
}
