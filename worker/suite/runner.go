// Package suite has the steps that yield each suite's raw answers.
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
	"assay/worker/agent"
	"assay/worker/arm"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/dotnet"
	"assay/worker/feed"
	"assay/worker/oracle"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// step runs one attempt. An error that is no [attempt.Failure] loses it.
type step func(*Runner, context.Context, *attempt.Attempt) (*proto.Outcome, error)

var steps = map[string]step{
	proto.StepRetrieve:   (*Runner).retrieve,
	proto.StepVerify:     withSDK(oracle.Verify),
	proto.StepEdit:       (*Runner).edit,
	proto.StepGrade:      withSDK(oracle.Grade),
	proto.StepHealth:     withSDK(oracle.Health),
	proto.StepIndex:      (*Runner).index,
	proto.StepMeasure:    (*Runner).measure,
	proto.StepReduce:     (*Runner).reduce,
	proto.StepSurface:    (*Runner).surface,
	proto.StepMutate:     withSDK(oracle.Mutate),
	proto.StepCheck:      (*Runner).check,
	proto.StepJudge:      (*Runner).judge,
	proto.StepAnswer:     (*Runner).answer,
	proto.StepAssess:     (*Runner).assess,
	proto.StepPropose:    (*Runner).propose,
	proto.SuiteSemantics: (*Runner).enumerate,
	proto.SuiteFindings:  (*Runner).enumerate,
}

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
	// Warn tells the user of what a job could do without. It may be nil.
	Warn func(string)
	// Agents runs the arms of kind claude; nil for a runner that takes none.
	Agents *agent.Driver
}

// Runner runs jobs of every suite on this machine.
type Runner struct {
	tools      *arm.Tools
	workspaces *workspace.Manager
	// dotnet has what the SDKs of all attempts share.
	dotnet dotnet.SDK
	agents *agent.Driver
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
	return &Runner{
		tools: &arm.Tools{Sandboxes: c.Sandboxes, Workspaces: workspaces, Warn: c.Warn}, workspaces: workspaces,
		dotnet: dotnet.SDK{Workspaces: workspaces, NuGetConfig: c.NuGetConfig, ReplaceFeeds: c.ReplaceFeeds, Feeds: &feed.Checker{Warn: c.Warn}},
		agents: c.Agents, turns: semaphore.NewWeighted(allTurns),
	}, nil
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
	if problem := r.agents.Problem(t); problem != "" {
		return &proto.Probe{Problem: problem}
	}
	probe := r.probeTools(ctx, t)
	if t.Paid() {
		probe.Endpoint = r.agents.Gateway.Upstream.Endpoint()
	}
	return probe
}

func (r *Runner) probeTools(ctx context.Context, t *proto.Toolset) *proto.Probe {
	if t.Arm.GetKind() == proto.KindProposer {
		return &proto.Probe{Version: t.Arm.Agent.GetModel()} // it runs no program
	}
	end, err := r.turn(ctx, false)
	if err != nil {
		return &proto.Probe{Problem: err.Error()}
	}
	defer end()
	return r.tools.Probe(ctx, t)
}

// Run runs an attempt.
func (r *Runner) Run(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	run, ok := steps[a.Job.Step]
	if !ok {
		return nil, attempt.Lost("unknown-step", "this worker does not know the step %q; upgrade it", a.Job.Step)
	}
	end, err := r.turn(ctx, a.Job.Toolset.Alone())
	if err != nil {
		return nil, err
	}
	defer end()
	o, err := run(r, workspace.WithLog(ctx, a.Logf), a)
	// A rollout without a prompt was begun before endpoints were recorded, and its first turns may be another's.
	if o != nil && a.Job.Toolset.Paid() && (o.Rollout == nil || o.Rollout.Prompt != "") {
		o.Endpoint = r.agents.Gateway.Upstream.Endpoint()
	}
	return o, err
}

// Close ends what the runner keeps between jobs.
func (r *Runner) Close() { r.tools.Close() }
