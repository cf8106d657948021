package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
	"assay/worker/cache"
	"assay/worker/sandbox"
	"assay/worker/sandbox/docker"
	"assay/worker/soundness"
	"assay/worker/suite"
)

// workerFlags shape the worker that a command starts.
type workerFlags struct {
	sandbox string
	slots   int
}

func (f *workerFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.sandbox, "sandbox", "", "where tools run: `docker|process` (default docker, where an engine answers)")
	cmd.Flags().IntVar(&f.slots, "slots", runtime.NumCPU(), "how many jobs run at once")
	_ = cmd.RegisterFlagCompletionFunc("sandbox", cobra.FixedCompletions([]string{"docker", "process"}, cobra.ShellCompDirectiveNoFileComp))
}

const maxSlots = 10_000

func (f *workerFlags) check() error {
	switch {
	case f.slots < 1 || f.slots > maxSlots:
		return fault.Inputf("--slots must be from 1 to %d, not %d", maxSlots, f.slots)
	case f.sandbox != "" && f.sandbox != "docker" && f.sandbox != "process":
		return fault.Inputf("--sandbox must be docker or process, not %q", f.sandbox)
	}
	_, err := readLimits()
	return err
}

// machine runs jobs on this machine.
type machine struct {
	*suite.Runner
	// Resting and monitor are for [worker.Config].
	Resting func() string
	monitor *soundness.Monitor

	// The rest is set where docker is the default without having been asked for.
	containers *docker.Sandbox
	// fallback probes with process as the default. A job runs in the sandbox that its probe names.
	fallback *suite.Runner
	warn     func()
}

// runner returns what runs jobs on this machine.
func (a *app) runner(ctx context.Context, l *ledger.Ledger, f *workerFlags) (*machine, error) {
	dir, err := home()
	if err != nil {
		return nil, err
	}
	limits, err := readLimits()
	if err != nil {
		return nil, err
	}
	config := suite.Config{Home: dir, Sandboxes: []sandbox.Sandbox{sandbox.Processes{}}, Blobs: l, CacheBytes: limits.cache}
	config.Warn = a.console.say
	if config.NuGetConfig, config.ReplaceFeeds, err = readFeeds(); err != nil {
		return nil, err
	}
	if config.Agents, err = agents(l, a.console.say); err != nil {
		return nil, err
	}
	m := new(machine)
	if f.sandbox != "process" {
		if m.containers, err = a.connectDocker(ctx, dir, limits); err == nil {
			a.onClose(m.containers.Close)
			config.Sandboxes = slices.Insert(config.Sandboxes, 0, sandbox.Sandbox(m.containers))
		} else if f.sandbox == "docker" {
			return nil, fmt.Errorf("--sandbox docker: %w\nStart an engine or set DOCKER_HOST; --sandbox process needs none", err)
		}
	}
	if m.Runner, err = suite.New(config); err != nil {
		return nil, err
	}
	a.onClose(m.Close)
	reserve := &cache.Reserve{Cache: m.Cache(), Bytes: limits.free, Others: m.Dirs()}
	m.Resting = a.announceRest(reserve.Shortage)
	// The worker rests well before a disk counts as full, so that it starts no attempt that is unsound at once.
	m.monitor = &soundness.Monitor{Dirs: m.Dirs(), MinFree: min(soundness.FullBelow, limits.free/2)}
	if m.containers != nil {
		watching, stop := context.WithCancel(context.WithoutCancel(ctx))
		a.onClose(stop)
		go m.containers.ReportStops(watching, m.monitor)
	}
	// An image that the user named is no more a default than a sandbox is.
	if m.containers == nil || f.sandbox != "" || os.Getenv("ASSAY_IMAGE") != "" {
		return m, nil
	}
	config.Sandboxes = []sandbox.Sandbox{sandbox.Processes{}, m.containers}
	if m.fallback, err = suite.New(config); err != nil {
		return nil, err
	}
	a.onClose(m.fallback.Close)
	m.warn = sync.OnceFunc(func() {
		a.console.sayf("%v\nusing the process sandbox, which isolates neither files nor network; `make image` can do without a registry", m.imageFailure())
	})
	return m, nil
}

func (a *app) connectDocker(ctx context.Context, home string, l limits) (*docker.Sandbox, error) {
	return docker.Connect(ctx, docker.Config{
		Dir: filepath.Join(home, "docker"), Image: os.Getenv("ASSAY_IMAGE"), Memory: l.memory, Pids: l.pids, Say: a.console.say,
	})
}

func (m *machine) imageFailure() error { return m.containers.Failure(m.containers.DefaultImage()) }

// Probe turns to the process sandbox if the toolset leaves the choice open and the job image cannot be built.
// A toolset that calls the model never does: its agent could read the key and the answers.
func (m *machine) Probe(ctx context.Context, t *proto.Toolset) *proto.Probe {
	if t.Paid() && t.Sandbox == "" && m.containers == nil {
		return &proto.Probe{Problem: t.Arm.Name + " calls the model, so it needs containers, and this worker has none"}
	}
	probe := m.Runner.Probe(ctx, t)
	if probe.Problem == "" || m.fallback == nil || t.Sandbox != "" || t.Image != "" || t.Paid() || m.imageFailure() == nil {
		return probe
	}
	m.warn()
	return m.fallback.Probe(ctx, t)
}

// announceRest tells the user when a reason to take no jobs comes or goes.
func (a *app) announceRest(reason func() string) func() string {
	var resting atomic.Bool
	return func() string {
		why := reason()
		switch was := resting.Swap(why != ""); {
		case why != "" && !was:
			a.console.sayf("taking no jobs: %s; free some space, or lower ASSAY_MIN_FREE", why)
		case why == "" && was:
			a.console.say("there is disk space again; taking jobs")
		}
		return why
	}
}
