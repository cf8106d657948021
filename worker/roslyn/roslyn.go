// Package roslyn runs Assay's own C# program, which parses and compiles with the SDK's Roslyn.
// Each file in helper/ has one job, and a method marked [Command("name")] is a subcommand.
package roslyn

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"assay/internal/files"
	"assay/proto"
	"assay/worker/cache"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

var (
	//go:embed helper/*.cs
	embedded   embed.FS
	sources, _ = fs.Sub(embedded, "helper")
	//go:embed compile.sh
	compileScript string
)

// timeout limits the helper's compilation, and each subcommand.
const timeout = 30 * time.Minute

// Helper is the program, compiled for one SDK.
type Helper struct {
	sandbox    sandbox.Sandbox
	image      string
	workspaces *workspace.Manager
	entry      *cache.Entry
}

// Open returns the helper for the SDK that a probe found, compiling it unless this worker has. Release it.
func Open(ctx context.Context, sb sandbox.Sandbox, probe *proto.Probe, workspaces *workspace.Manager) (*Helper, error) {
	key := []string{sb.Name(), probe.Image, probe.Dotnet, compileScript}
	names, _ := fs.Glob(sources, "*")
	for _, name := range names {
		text, _ := fs.ReadFile(sources, name)
		key = append(key, string(text))
	}
	h := &Helper{sandbox: sb, image: probe.Image, workspaces: workspaces}
	var err error
	h.entry, err = workspaces.Cache.Get(ctx, "roslyn-"+proto.Hash(key...)[:20], func(dir string) error { return h.compile(ctx, dir) })
	if err != nil {
		return nil, fmt.Errorf("compile the Roslyn helper: %w", err)
	}
	return h, nil
}

func (h *Helper) compile(ctx context.Context, dir string) error {
	err := h.inEmptyBox(ctx, sandbox.Mount{Host: dir, Name: "roslyn", Writable: true}, func(box sandbox.Box, at sandbox.Dir) error {
		if err := os.CopyFS(at.Work(), sources); err != nil {
			return err
		}
		_, err := mustRun(ctx, box, sandbox.Cmd{Argv: []string{"/bin/sh", "-c", compileScript, "sh", box.Path(dir)}})
		return err
	})
	return cmp.Or(err, files.WriteProtect(dir))
}

// Release lets the cache remove the helper.
func (h *Helper) Release() { h.entry.Release() }

// Mount shows the helper in a box, read-only.
func (h *Helper) Mount() sandbox.Mount { return sandbox.Mount{Host: h.entry.Dir, Name: "roslyn"} }

// Path is the assembly to give to `dotnet` in a box that has the helper's mount.
func (h *Helper) Path(box sandbox.Box) string {
	return box.Path(filepath.Join(h.entry.Dir, "helper.dll"))
}

// Call runs a subcommand in an empty box of its own. The request and the reply travel as JSON.
func (h *Helper) Call(ctx context.Context, subcommand string, request, reply any) error {
	return h.inEmptyBox(ctx, h.Mount(), func(box sandbox.Box, _ sandbox.Dir) error { return h.CallIn(ctx, box, subcommand, request, reply) })
}

// CallIn is [Helper.Call] in the workspace of a box that has the helper's mount.
func (h *Helper) CallIn(ctx context.Context, box sandbox.Box, subcommand string, request, reply any) error {
	input, err := json.Marshal(request)
	if err != nil {
		return err
	}
	output, err := mustRun(ctx, box, sandbox.Cmd{Argv: []string{"dotnet", h.Path(box), subcommand}, Stdin: bytes.NewReader(input)})
	if err == nil {
		err = json.Unmarshal(output, reply)
	}
	if err != nil {
		return fmt.Errorf("the Roslyn helper's %s: %w", subcommand, err)
	}
	return nil
}

func mustRun(ctx context.Context, box sandbox.Box, cmd sandbox.Cmd) ([]byte, error) {
	r, err := sandbox.Run(ctx, box, cmd, timeout)
	if err == nil && (r.Code != 0 || r.TimedOut) {
		err = errors.New(r.Describe())
	}
	return r.Stdout, err
}

func (h *Helper) inEmptyBox(ctx context.Context, mount sandbox.Mount, fn func(sandbox.Box, sandbox.Dir) error) error {
	scratch, err := h.workspaces.Scratch(ctx)
	if err != nil {
		return err
	}
	defer scratch.Close()
	box, err := h.sandbox.Open(ctx, sandbox.Spec{Dir: scratch.Dir, Image: h.image, Mounts: []sandbox.Mount{mount}})
	if err != nil {
		return fmt.Errorf("open the sandbox: %w", err)
	}
	return errors.Join(fn(box, scratch.Dir), box.Close())
}
