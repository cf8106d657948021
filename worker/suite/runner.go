// Package suite runs the jobs of every suite, each by its step.
package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"assay/internal/git"
	"assay/proto"
	"assay/suites/all/steps"
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/dotnet"
	"assay/worker/feed"
	"assay/worker/sandbox"
	"assay/worker/step"
	"assay/worker/workspace"
)

// Config is what a runner is made of.
type Config struct {
	// Home is the folder for its mirrors, cache and scratch space.
	Home string
	// Sandboxes are those that it has; the first is the default.
	Sandboxes  []sandbox.Sandbox
	Blobs      workspace.Blobs
	CacheBytes int64
	// NuGetConfig is a file of private feeds and their credentials, for restores alone; "" for none.
	NuGetConfig string
	// ReplaceFeeds says that its feeds are used in place of a repository's.
	ReplaceFeeds bool
	// CleanBuilds says that no build starts from another job's.
	CleanBuilds bool
	// Warn tells the user of what a job could do without. It may be nil.
	Warn func(string)
	// Agents runs the arms of kind claude; nil for a runner that takes none.
	Agents *agent.Driver
}

// Runner runs jobs of every suite on this machine.
type Runner struct {
	worker *step.Worker
	turns  *semaphore.Weighted
}

// New returns a runner, after removing the scratch space that dead workers left in its home.
func New(c Config) (*Runner, error) {
	mirrors, errMirrors := realPath(string(git.MirrorsIn(c.Home)))
	scratch, errScratch := realPath(filepath.Join(c.Home, "scratch"))
	cached, errCache := realPath(filepath.Join(c.Home, "cache"))
	if err := errors.Join(errMirrors, errScratch, errCache); err != nil {
		return nil, err
	}
	workspaces := &workspace.Manager{
		Mirrors: git.Mirrors(mirrors), Blobs: c.Blobs, ScratchDir: scratch, Cache: &cache.Cache{Dir: cached, MaxBytes: c.CacheBytes},
	}
	workspaces.Reap()
	return &Runner{turns: semaphore.NewWeighted(allTurns), worker: &step.Worker{
		Tools: &arm.Tools{Sandboxes: c.Sandboxes, Workspaces: workspaces, Warn: c.Warn}, Workspaces: workspaces, Agents: c.Agents,
		Dotnet: dotnet.SDK{
			Workspaces: workspaces, NuGetConfig: c.NuGetConfig, ReplaceFeeds: c.ReplaceFeeds, CleanBuilds: c.CleanBuilds,
			Feeds: &feed.Checker{Warn: c.Warn},
		},
	}}, nil
}

// realPath makes a folder, which may be a link to another disk, and returns where it is.
// Tools print real paths, and those must start with the workspace's as we know it.
func realPath(dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		if target, _ := os.Readlink(dir); target != "" {
			return "", fmt.Errorf("%s is a link to %s, which is no folder; mount its disk, or remove the link", dir, target)
		}
		return "", err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Probe says whether this machine can run a toolset, and with which version.
func (r *Runner) Probe(ctx context.Context, t *proto.Toolset) *proto.Probe {
	if problem := r.worker.Agents.Problem(t); problem != "" {
		return &proto.Probe{Problem: problem}
	}
	end, err := r.turn(ctx, false)
	if err != nil {
		return &proto.Probe{Problem: err.Error()}
	}
	defer end()
	probe := r.worker.Tools.Probe(ctx, t)
	if t.Paid() {
		probe.Endpoint = r.worker.Agents.Gateway.UpstreamFor(t.Arm.Agent).Endpoint()
	}
	return probe
}

// Run runs an attempt.
func (r *Runner) Run(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	run, ok := steps.ByName[a.Job.Step]
	if !ok {
		return nil, attempt.Lost("unknown-step", "this worker does not know the step %q; upgrade it", a.Job.Step)
	}
	end, err := r.turn(ctx, a.Job.Toolset.Alone())
	if err != nil {
		return nil, err
	}
	defer end()
	o, err := run(workspace.WithLog(ctx, a.Logf), r.worker, a)
	// A rollout without a prompt was begun before endpoints were recorded, and its first turns may be another's.
	if o != nil && a.Job.Toolset.Paid() && (o.Rollout == nil || o.Rollout.Prompt != "") {
		o.Endpoint = r.worker.Agents.Gateway.UpstreamFor(a.Job.Toolset.Arm.Agent).Endpoint()
	}
	return o, err
}

// Close ends what the runner keeps between jobs.
func (r *Runner) Close() { r.worker.Tools.Close() }

// Cache returns the runner's cache.
func (r *Runner) Cache() *cache.Cache { return r.worker.Workspaces.Cache }

// Dirs returns the folders that its jobs write in.
func (r *Runner) Dirs() []string {
	return []string{r.worker.Workspaces.ScratchDir, r.worker.Workspaces.Cache.Dir, string(r.worker.Workspaces.Mirrors)}
}
