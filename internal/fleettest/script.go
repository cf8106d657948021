package fleettest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/attempt"
)

// Script is a runner that does what a test says. The zero value has every tool and scores every job.
type Script struct {
	// Version is that of its tools; "1" if empty.
	Version string
	// Look, if set, returns why it cannot run an arm, or "".
	Look func(ctx context.Context, arm string) string
	// Do, if set, runs each attempt.
	Do func(context.Context, *attempt.Attempt) (*proto.Outcome, error)

	mu      sync.Mutex
	started []*proto.Job
}

// Probe implements worker.Runner.
func (s *Script) Probe(ctx context.Context, t *proto.Toolset) *proto.Probe {
	p := &proto.Probe{Version: cmp.Or(s.Version, "1"), Sandbox: "process"}
	if s.Look != nil {
		p.Problem = s.Look(ctx, t.Arm.Name)
	}
	return p
}

// Run implements worker.Runner.
func (s *Script) Run(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	s.mu.Lock()
	s.started = append(s.started, a.Job)
	s.mu.Unlock()
	if s.Do == nil {
		return Scored(""), nil
	}
	return s.Do(ctx, a)
}

// Started returns the attempts that have begun, in order.
func (s *Script) Started() []*proto.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.started)
}

// AwaitStarted waits until n attempts have begun.
func (s *Script) AwaitStarted(t testing.TB, n int) {
	t.Helper()
	testenv.Eventually(t, "attempts have begun", func() bool { return len(s.Started()) >= n })
}

// Scored returns an answer that a test can tell from others by its detail.
func Scored(detail string) *proto.Outcome {
	return &proto.Outcome{Class: proto.Class_CLASS_SCORED, Detail: detail}
}

// Held returns a script whose attempts give an answer only after release, or end when they are interrupted.
func Held(answer string) (s *Script, release func()) {
	released := make(chan struct{})
	return &Script{Do: func(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
		a.Keep("output", []byte(answer))
		select {
		case <-released:
			return Scored(answer), nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}}, sync.OnceFunc(func() { close(released) })
}
