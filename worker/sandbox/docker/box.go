package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"assay/worker/sandbox"
)

// Where a box's folders are inside its container.
const (
	workPath   = "/workspace"
	homePath   = "/home/subject"
	tempPath   = "/tmp"
	mountsPath = "/assay"
	relayPath  = mountsPath + "/relay"
)

type box struct {
	sandbox *Sandbox
	name    string
	dir     sandbox.Dir
	mounts  []mount.Mount
	env     map[string]string
	// open ends, and with it the box's connections, once the container is dead.
	open context.Context
	// closing ends before the container is killed.
	closing context.Context
	close   func() error
}

// Open implements [sandbox.Sandbox]. When the worker is root, the subject owns what the folders contain at this moment.
func (s *Sandbox) Open(ctx context.Context, spec sandbox.Spec) (sandbox.Box, error) {
	if err := errors.Join(spec.Dir.Create(), createRelayFolder(spec.Dir)); err != nil {
		return nil, err
	}
	covers, err := s.covers(ctx, spec)
	if err != nil {
		return nil, err
	}
	b := &box{
		sandbox: s, name: "assay-" + strings.ToLower(rand.Text()[:16]), dir: spec.Dir, mounts: append(mountsOf(spec), covers...),
		env: sandbox.BaseEnv(homePath, tempPath, spec.Network),
	}
	if s.user.foreign {
		for _, m := range b.mounts {
			if slices.ContainsFunc(spec.Mounts, func(given sandbox.Mount) bool { return given.Borrowed && given.Host == m.Source }) {
				continue
			}
			if err := chownTree(m.Source, !m.ReadOnly); err != nil {
				return nil, fmt.Errorf("hand %s to the subject: %w", m.Target, err)
			}
		}
	}
	var announce, hangUp context.CancelFunc
	b.closing, announce = context.WithCancel(context.Background())
	b.open, hangUp = context.WithCancel(context.Background())
	b.close = sync.OnceValue(func() error {
		announce()
		defer hangUp()
		ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
		defer cancel()
		return s.remove(ctx, b.name)
	})
	// The engine finishes a request that its caller gave up, which could leave a container after its removal.
	starting, cancel := context.WithTimeout(context.WithoutCancel(ctx), engineTimeout)
	defer cancel()
	if err := b.start(starting, spec); err != nil {
		_ = b.Close()
		return nil, fmt.Errorf("start a container: %w", err)
	}
	return b, nil
}

func mountsOf(spec sandbox.Spec) []mount.Mount {
	bind := func(host, target string, writable bool) mount.Mount {
		return mount.Mount{Type: mount.TypeBind, Source: host, Target: target, ReadOnly: !writable}
	}
	mounts := []mount.Mount{
		bind(spec.Dir.Work(), workPath, true), bind(spec.Dir.Home(), homePath, true), bind(spec.Dir.Temp(), tempPath, true),
		bind(relayFolder(spec.Dir), relayPath, false),
	}
	for _, m := range spec.Mounts {
		mounts = append(mounts, bind(m.Host, path.Join(mountsPath, m.Name), m.Writable))
	}
	return mounts
}

// start runs a container whose only work is to wait for the end of its input. The worker holds the
// other end, so the container ends and is removed even if the worker is killed.
func (b *box) start(ctx context.Context, spec sandbox.Spec) error {
	s := b.sandbox
	mounts, err := s.self.forEngine(b.mounts)
	if err != nil {
		return err
	}
	config := &container.Config{
		Image: spec.Image, Hostname: "assay", User: keeper, WorkingDir: "/", Entrypoint: []string{"/bin/sh", "-c", "read -r line"},
		AttachStdin: true, OpenStdin: true, StdinOnce: true, Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		Labels: map[string]string{homeLabel: s.home, workerLabel: s.worker},
	}
	host := &container.HostConfig{
		Mounts: mounts, ReadonlyRootfs: true, CapDrop: []string{"ALL"}, SecurityOpt: []string{"no-new-privileges"},
		Init: new(true), AutoRemove: true, LogConfig: container.LogConfig{Type: "none"},
		Resources: container.Resources{
			Memory: s.config.Memory, MemorySwap: s.config.Memory, PidsLimit: &s.config.Pids, Ulimits: []*container.Ulimit{{Name: "core"}},
		},
	}
	if !spec.Network {
		host.NetworkMode = "none"
	}
	if s.selinux {
		if err := labelMounts(host, spec, b.mounts); err != nil {
			return err
		}
	}
	if _, err := s.engine.ContainerCreate(ctx, config, host, nil, nil, b.name); err != nil {
		return err
	}
	lifeline, err := s.engine.ContainerAttach(ctx, b.name, container.AttachOptions{Stream: true, Stdin: true})
	if err != nil {
		// Podman sets a container up when it is attached, and says why that failed only when asked to start it.
		return cmp.Or(s.engine.ContainerStart(ctx, b.name, container.StartOptions{}), err)
	}
	context.AfterFunc(b.open, lifeline.Close)
	return s.engine.ContainerStart(ctx, b.name, container.StartOptions{})
}

func (b *box) Path(host string) string {
	inside, longest := host, 0
	for _, m := range b.mounts {
		if rel, err := filepath.Rel(m.Source, host); err == nil && filepath.IsLocal(rel) && len(m.Source) > longest {
			inside, longest = path.Join(m.Target, rel), len(m.Source)
		}
	}
	return inside
}

func (b *box) Close() error { return b.close() }

// remove kills a container and returns once it is gone.
func (s *Sandbox) remove(ctx context.Context, name string) error {
	err := s.engine.ContainerRemove(ctx, name, container.RemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsConflict(err) { // the engine is removing it already
		gone, failed := s.engine.ContainerWait(ctx, name, container.WaitConditionRemoved)
		select {
		case <-gone:
			return nil
		case err = <-failed:
		}
	}
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("remove the container %s: %w", name, err)
	}
	return nil
}
