package local

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	protobuf "google.golang.org/protobuf/proto"

	"assay/internal/ledger"
	"assay/proto"
	"assay/worker"
	"assay/worker/agent"
	"assay/worker/cache"
	"assay/worker/sandbox"
	"assay/worker/sandbox/docker"
	"assay/worker/soundness"
	"assay/worker/suite"
)

// Options configure a worker.
type Options struct {
	// Sandbox is docker, process, or empty for docker where it works.
	Sandbox string
	Slots   int
}

// Runner runs jobs on this machine.
type Runner struct {
	*suite.Runner
	// containers is nil without Docker.
	containers *docker.Sandbox
	// warnOfFallback is set if the user named neither a sandbox nor an image, which allows the fallback from containers.
	warnOfFallback func()
	// config is what the machine adds to a worker's configuration.
	config worker.Config
}

// Runner returns a new runner.
func (r *Runtime) Runner(ctx context.Context, l *ledger.Ledger, o Options) (*Runner, error) {
	home, errHome := r.Env.Home()
	limits, errLimits := r.Env.Limits()
	replaceFeeds, errFeeds := r.Env.ReplaceFeeds()
	cleanBuilds, errBuilds := r.Env.CleanBuilds()
	models, errKey := r.Env.Gateway()
	stall, errStall := r.Env.RehearsalStall()
	err := cmp.Or(errHome, errLimits, errFeeds, errBuilds, errKey, errStall)
	if err != nil {
		return nil, err
	}
	models.Ledger, models.Warn = l, r.Say
	config := suite.Config{
		Home: home, Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Blobs: l, CacheBytes: limits.cache, Warn: r.Say,
		NuGetConfig: r.Env.NuGetConfig, ReplaceFeeds: replaceFeeds, CleanBuilds: cleanBuilds,
		Agents: &agent.Driver{Gateway: models, Store: l, StallShare: stall},
	}
	m := new(Runner)
	if o.Sandbox != "process" {
		m.containers, err = r.ConnectDocker(ctx, home, limits)
		if err == nil {
			r.OnClose(m.containers.Close)
			config.Sandboxes = slices.Insert(config.Sandboxes, 0, sandbox.Sandbox(m.containers))
		} else if o.Sandbox == "docker" {
			return nil, fmt.Errorf("--sandbox docker: %w\nStart Docker or set DOCKER_HOST, or use --sandbox process", err)
		}
	}
	m.Runner, err = suite.New(config)
	if err != nil {
		return nil, err
	}
	r.OnClose(m.Close)
	reserve := &cache.Reserve{Cache: m.Cache(), Bytes: limits.free, Others: m.Dirs()}
	// The worker stops taking jobs well before a disk counts as full, so that it starts no attempt that is unsound at once.
	monitor := &soundness.Monitor{Dirs: m.Dirs(), MinFree: min(soundness.FullBelow, limits.free/2)}
	m.config = worker.Config{Home: home, Slots: o.Slots, Runner: m, Resting: r.announceShortage(reserve), Monitor: monitor, Log: r.Log}
	if m.containers == nil {
		return m, nil
	}
	r.spawn(context.WithoutCancel(ctx), func(ctx context.Context) { m.containers.ReportStops(ctx, monitor) })
	if o.Sandbox == "" && r.Env.Image == "" {
		m.warnOfFallback = sync.OnceFunc(func() {
			r.Say(fmt.Sprintf("%v\nusing the process sandbox, which isolates neither files nor network; "+
				"`make image` can build the image without a registry", m.imageFailure()))
		})
	}
	return m, nil
}

// ConnectDocker connects to the Docker engine. The caller closes the sandbox.
func (r *Runtime) ConnectDocker(ctx context.Context, home string, l Limits) (*docker.Sandbox, error) {
	return docker.Connect(ctx, docker.Config{
		Dir: filepath.Join(home, "docker"), Image: r.Env.Image, Memory: l.memory, Pids: l.pids, Say: r.Say,
	})
}

func (m *Runner) imageFailure() error { return m.containers.Failure(m.containers.DefaultImage()) }

// Probe falls back to the process sandbox if the toolset names no sandbox and the job image cannot be built. A job runs in
// the sandbox that its probe names. A toolset that calls the model never falls back: its agent could read the key and the answers.
func (m *Runner) Probe(ctx context.Context, t *proto.Toolset) *proto.Probe {
	if t.Paid() && t.Sandbox == "" && m.containers == nil {
		return &proto.Probe{Problem: t.Arm.Name + " calls the model, so it needs containers, and this worker has none"}
	}
	probe := m.Runner.Probe(ctx, t)
	if probe.Problem == "" || m.warnOfFallback == nil || t.Sandbox != "" || t.Image != "" || t.Paid() || m.imageFailure() == nil {
		return probe
	}
	m.warnOfFallback()
	t = protobuf.CloneOf(t)
	t.Sandbox = "process"
	return m.Runner.Probe(ctx, t)
}

// announceShortage tells the user when a shortage of disk space begins or ends.
func (r *Runtime) announceShortage(reserve *cache.Reserve) func() string {
	var short atomic.Bool
	return func() string {
		why := reserve.Shortage()
		was := short.Swap(why != "")
		if why != "" && !was {
			r.Say("taking no jobs: " + why + "; free some space, or lower ASSAY_MIN_FREE")
		} else if why == "" && was {
			r.Say("there is disk space again; taking jobs")
		}
		return why
	}
}
