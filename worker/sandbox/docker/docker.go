// Package docker is the sandbox of containers: one for each box, with commands started by exec.
package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"

	"assay/internal/flock"
	"assay/proto"
)

// The caps of a box, where [Config] sets none. Threads count as pids.
const (
	DefaultMemory = 8 << 30
	DefaultPids   = 4096
)

// Config shapes the sandbox.
type Config struct {
	// Host is the engine's address; if empty, DOCKER_HOST or else the usual socket.
	Host string
	// Dir contains the locks that tell a live worker's containers from a dead one's.
	Dir string
	// Image stands in for the job image.
	Image string
	// Memory, in bytes, and Pids cap each box.
	Memory, Pids int64
	// Say, if set, is told how a build or a pull is going.
	Say func(string)
}

// Sandbox runs boxes on a Docker engine that sees this machine's files, or the volumes of the worker's container.
type Sandbox struct {
	// Version is the engine's.
	Version string
	// Uncapped says that the engine ignores the caps on memory and processes, as a rootless one does with cgroup v1.
	Uncapped bool

	config Config
	engine *client.Client
	user   user
	self   *self
	// architecture is the engine's processor, and selinux says that the engine must label what it mounts.
	architecture string
	selinux      bool
	// home and worker label the containers.
	home, worker string
	alive        *flock.Lock
	failures     sync.Map // by image name
}

// The labels of a container.
const (
	homeLabel   = "assay.home"
	workerLabel = "assay.worker"
)

const (
	connectTimeout = 20 * time.Second
	// engineTimeout bounds the calls that must go on after their caller's context has ended.
	engineTimeout = 2 * time.Minute
)

// Connect returns the sandbox if an engine answers, after removing the containers that dead workers of this folder left.
func Connect(ctx context.Context, c Config) (*Sandbox, error) {
	options := []client.Opt{client.FromEnv, client.WithAPIVersionNegotiation()}
	if c.Host != "" {
		options = append(options, client.WithHost(c.Host))
	}
	engine, err := client.NewClientWithOpts(options...)
	if err != nil {
		return nil, fmt.Errorf("DOCKER_HOST: %w", err)
	}
	asking, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	info, err := engine.Info(asking)
	var rootless bool
	if err == nil {
		rootless, err = isRootless(asking, engine, info)
	}
	if err != nil {
		_ = engine.Close()
		return nil, fmt.Errorf("no Docker engine answers: %w", err)
	}
	c.Memory, c.Pids = cmp.Or(c.Memory, DefaultMemory), cmp.Or(c.Pids, DefaultPids)
	if c.Say == nil {
		c.Say = func(string) {}
	}
	s := &Sandbox{
		Version: info.ServerVersion, config: c, engine: engine, user: subjectUser(rootless),
		Uncapped: !info.MemoryLimit || !info.PidsLimit || (rootless && info.CgroupVersion == "1"),
		worker:   strings.ToLower(rand.Text()[:12]), architecture: info.Architecture,
		// A Mac's folders have no labels to change; the engine's virtual machine gives them one as it mounts them.
		selinux: slices.Contains(info.SecurityOptions, "name=selinux") && runtime.GOOS == "linux",
	}
	s.self, err = findSelf(asking, engine)
	if err == nil {
		s.alive, err = flock.Take(ctx, s.lockOf(s.worker), flock.Exclusive)
	}
	if err != nil {
		_ = engine.Close()
		return nil, err
	}
	s.home = s.nameHome()
	s.reap(ctx)
	return s, nil
}

// nameHome returns the same for all workers that see the same locks, and for no others. A volume
// outlives its container and that container's host name, and has one path in every worker of a fleet.
func (s *Sandbox) nameHome() string {
	host, _ := os.Hostname()
	dir, err := s.self.outside(s.config.Dir)
	if err != nil {
		s.config.Say(err.Error())
	} else if s.self != nil {
		host = ""
	}
	return proto.Hash(host, dir)[:16]
}

// Name implements [sandbox.Sandbox].
func (*Sandbox) Name() string { return "docker" }

// FixedPaths implements [sandbox.Sandbox].
func (*Sandbox) FixedPaths() bool { return true }

// Close gives up the engine. Boxes that are still open count as a dead worker's from then on.
func (s *Sandbox) Close() {
	_ = os.Remove(s.lockOf(s.worker))
	s.alive.Release()
	_ = s.engine.Close()
}

func (s *Sandbox) lockOf(worker string) string {
	return filepath.Join(s.config.Dir, filepath.Base(worker)+".lock")
}

// reap is for the containers that did not end with their worker, such as one that it had not yet started.
func (s *Sandbox) reap(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	ours, _ := s.engine.ContainerList(ctx, container.ListOptions{
		All: true, Filters: filters.NewArgs(filters.Arg("label", homeLabel+"="+s.home)),
	})
	for _, c := range ours {
		path := s.lockOf(c.Labels[workerLabel])
		if dead, _ := flock.Try(path, flock.Shared); dead != nil {
			_ = s.remove(ctx, c.ID) // or the next worker tries again
			_ = os.Remove(path)
			dead.Release()
		}
	}
	locks, _ := filepath.Glob(s.lockOf("*"))
	for _, path := range locks {
		// A new lock is free for a moment before its worker takes it.
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Hour {
			if dead, _ := flock.Try(path, flock.Shared); dead != nil {
				_ = os.Remove(path)
				dead.Release()
			}
		}
	}
}
