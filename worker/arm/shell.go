package arm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/sandbox"
)

// shell is a box with an arm's placeholders and environment.
type shell struct {
	arm    *proto.Arm
	box    sandbox.Box
	values placeholder.Values
	env    map[string]string
	// searched is the PATH on which a program was not found, if one was not.
	searched string
}

func (t *Tools) openShell(
	ctx context.Context, arm *proto.Arm, probe *proto.Probe, spec sandbox.Spec, armDir sandbox.Mount,
) (*shell, error) {
	sb, err := t.Sandbox(probe.Sandbox)
	if err != nil {
		return nil, err
	}
	armDir.Name = "arm"
	spec.Image, spec.Mounts = probe.Image, append(slices.Clone(spec.Mounts), armDir)
	box, err := sb.Open(ctx, spec)
	if err != nil {
		return nil, fmt.Errorf("open the sandbox: %w", err)
	}
	s := &shell{arm: arm, box: box, values: params(arm)}
	s.values["arm"], s.values["workspace"] = box.Path(armDir.Host), box.Path(spec.Dir.Work())
	s.env = filledEnv(arm, s.values)
	return s, nil
}

// mustRun fills in and runs a command, and fails unless that exits with 0.
func (s *shell) mustRun(ctx context.Context, dir string, argv []string, timeout time.Duration) (sandbox.Result, error) {
	r, err := sandbox.Run(ctx, s.box, sandbox.Cmd{Argv: s.values.FillAll(argv), Dir: dir, Env: s.env}, timeout)
	switch {
	case errors.Is(err, sandbox.ErrNoProgram):
		return r, s.absent(ctx, argv[0])
	case err == nil && (r.Code != 0 || r.TimedOut):
		return r, fmt.Errorf("%s: %s", strings.Join(argv, " "), r.Describe())
	}
	return r, err
}

// checkPrograms looks for the programs that the arm starts, but for those that a tree or its index will bring.
func (s *shell) checkPrograms(ctx context.Context) error {
	commands := append(slices.Concat(s.arm.Index, serverCommands(s.arm)), s.arm.Run)
	for _, program := range s.arm.Agent.GetPrograms() {
		commands = append(commands, &proto.Command{Argv: []string{program}})
	}
	seen := map[string]bool{}
	for _, command := range commands {
		if command == nil || seen[command.Argv[0]] {
			continue
		}
		seen[command.Argv[0]] = true
		program := s.values.Fill(command.Argv[0])
		relative := strings.Contains(program, "/") && !strings.HasPrefix(program, "/")
		if relative || strings.HasPrefix(program, s.values["workspace"]) || len(placeholder.Names(program)) > 0 {
			continue
		}
		lookUp := sandbox.Cmd{Argv: []string{"/bin/sh", "-c", `command -v -- "$1"`, "sh", program}, Env: s.env}
		if r, err := sandbox.Run(ctx, s.box, lookUp, probeTimeout); err != nil {
			return err
		} else if r.Code != 0 {
			return s.absent(ctx, command.Argv[0])
		}
	}
	return nil
}

// quoted writes a command for the log, so that each argument can be told from the next.
func quoted(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // only a NUL fails, with which no command starts
	}
	return strings.Join(words, " ")
}
