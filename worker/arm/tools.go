// Package arm drives the tools under test: it sets them up, probes them, builds their indexes,
// asks them and reads their answers.
package arm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/files"
	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/cache"
	"assay/worker/dotnet"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// The limits of an arm that sets none.
const (
	DefaultTimeout      = proto.DefaultTimeout
	DefaultIndexTimeout = 30 * time.Minute
	setupTimeout        = 30 * time.Minute
	probeTimeout        = 2 * time.Minute
)

// builtinVersion is the version of the grep and bm25 arms. Raise it when they could rank or be timed differently.
const builtinVersion = "built-in 3"

// Tools is a worker's means to run arms.
type Tools struct {
	// Sandboxes are those that this worker has; the first is its default.
	Sandboxes  []sandbox.Sandbox
	Workspaces *workspace.Manager
	// Warn, if set, tells the user of a fault in a tool that did not cost its answer.
	Warn func(string)

	sessions pool
	// warned has the names of the arms that Warn was told of.
	warned sync.Map
}

// Sandbox returns the sandbox with a name, or the default one for "".
func (t *Tools) Sandbox(name string) (sandbox.Sandbox, error) {
	i := slices.IndexFunc(t.Sandboxes, func(s sandbox.Sandbox) bool { return name == "" || s.Name() == name })
	if i < 0 {
		return nil, fmt.Errorf("this worker has no %s sandbox; `assay doctor` says why", name)
	}
	return t.Sandboxes[i], nil
}

// Probe looks for a toolset's tool, running its setup first, and reads its version.
func (t *Tools) Probe(ctx context.Context, toolset *proto.Toolset) *proto.Probe {
	arm := toolset.Arm
	if arm.Kind == proto.KindJudge || arm.Kind == proto.KindProposer {
		return &proto.Probe{Version: arm.Agent.GetModel()} // it only calls a model
	}
	if isBuiltin(arm) {
		return &proto.Probe{Version: builtinVersion} // it runs no program, so no sandbox shapes its answer
	}
	probe, err := t.probe(ctx, toolset)
	if err == nil {
		return probe
	}
	return &proto.Probe{Problem: proto.Text(t.problem(toolset, err))}
}

// runsNothing reports whether an arm has no program of its own.
func runsNothing(arm *proto.Arm) bool {
	return slices.Contains([]string{proto.KindOracle, proto.KindGold, proto.KindNoop, proto.KindPredictions}, arm.Kind)
}

func (t *Tools) probe(ctx context.Context, toolset *proto.Toolset) (*proto.Probe, error) {
	arm := toolset.Arm
	sb, err := t.Sandbox(toolset.Sandbox)
	if err != nil {
		return nil, err
	}
	probe := &proto.Probe{Sandbox: sb.Name(), Version: arm.Version}
	probe.Image, err = sb.Image(ctx, toolset.Image)
	if err != nil {
		return nil, err
	}
	if toolset.Dotnet {
		probe.Dotnet, err = dotnet.Version(ctx, sb, probe.Image, t.Workspaces)
		if err != nil {
			return nil, err
		}
	}
	if runsNothing(arm) {
		return probe, nil
	}
	armDir, err := t.install(ctx, arm, probe)
	if err != nil {
		return nil, err
	}
	defer armDir.Release()
	var cli string
	err = t.inEmptyBox(ctx, arm, probe, sandbox.Mount{Host: armDir.Dir}, func(s *shell) (err error) {
		cli, err = s.probeAgent(ctx)
		if err != nil {
			return err
		}
		if err := s.checkPrograms(ctx); err != nil || arm.VersionCommand == nil {
			return err
		}
		r, err := s.mustRun(ctx, "", arm.VersionCommand.Argv, probeTimeout)
		probe.Version = versionIn(r)
		if err == nil && probe.Version == "" {
			err = errors.New("its version command printed nothing")
		}
		return err
	})
	if cli != "" {
		probe.Version = strings.TrimSuffix(cli+"; "+probe.Version, "; ")
	}
	return probe, err
}

// versionIn is what a version command printed, on one line. A long text keeps a hash of the whole.
func versionIn(r sandbox.Result) string {
	text := cmp.Or(strings.TrimSpace(string(r.Stdout)), string(r.Stderr))
	version := strings.Join(strings.Fields(proto.Text(text)), " ")
	if len(version) > 100 {
		version = fmt.Sprintf("%.80s… (%.12s)", version, proto.Hash(version))
	}
	return version
}

// install returns the folder that is {{arm}}: the arm's files, and what its setup added to them.
func (t *Tools) install(ctx context.Context, arm *proto.Arm, probe *proto.Probe) (*cache.Entry, error) {
	key := proto.Hash(installInputs(arm), probe.Sandbox, probe.Image)
	return t.Workspaces.Cache.Get(ctx, "arm-"+key[:20], func(dir string) error {
		if arm.Files != "" {
			var archive bytes.Buffer
			if err := t.Workspaces.Blobs.CopyBlob(ctx, arm.Files, &archive); err != nil {
				return err
			}
			if err := files.Unpack(&archive, dir); err != nil {
				return err
			}
		}
		if len(arm.Setup) == 0 {
			return files.WriteProtect(dir)
		}
		err := t.inEmptyBox(ctx, arm, probe, sandbox.Mount{Host: dir, Writable: true}, func(s *shell) error {
			for _, command := range arm.Setup {
				if _, err := s.mustRun(ctx, s.values["arm"], command.Argv, setupTimeout); err != nil {
					return fmt.Errorf("setup: %w", err)
				}
			}
			return nil
		})
		return cmp.Or(err, files.WriteProtect(dir))
	})
}

// installInputs is all that decides what is in the arm's folder.
func installInputs(arm *proto.Arm) string {
	if len(arm.Setup) == 0 {
		return arm.Files
	}
	setup, env := withParams(arm, arm.Setup), filledEnv(arm, params(arm))
	return string(proto.Encode(&proto.Arm{Files: arm.Files, Setup: setup, Env: env, Version: arm.Version}))
}

func withParams(arm *proto.Arm, commands []*proto.Command) []*proto.Command {
	filled := make([]*proto.Command, len(commands))
	for i, c := range commands {
		filled[i] = &proto.Command{Argv: params(arm).FillAll(c.Argv)}
	}
	return filled
}

func filledEnv(arm *proto.Arm, values placeholder.Values) map[string]string {
	env := map[string]string{}
	for name, value := range arm.Env {
		env[name] = values.Fill(value)
	}
	return env
}

func params(arm *proto.Arm) placeholder.Values {
	values := placeholder.Values{}
	for name, value := range arm.Params {
		values["params."+name] = value
	}
	return values
}

// inEmptyBox calls fn with a box that has the arm's folder and no repository. Only a box that may
// write that folder, which is setup's, has the network.
func (t *Tools) inEmptyBox(ctx context.Context, arm *proto.Arm, probe *proto.Probe, armDir sandbox.Mount, fn func(*shell) error) error {
	scratch, err := t.Workspaces.Scratch(ctx)
	if err != nil {
		return err
	}
	defer scratch.Close()
	s, err := t.openShell(ctx, arm, probe, sandbox.Spec{Dir: scratch.Dir, Network: armDir.Writable}, armDir)
	if err != nil {
		return err
	}
	err = fn(s)
	if err != nil && s.searched != "" {
		err = searchError{err, s.searched}
	}
	return errors.Join(err, s.box.Close())
}
