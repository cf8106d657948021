package local

import (
	"cmp"
	"context"
	"sync"

	"assay/internal/ledger"
	"assay/orchestrator/api"
	"assay/proto"
)

// Resume starts a session for a stored run, after refusing one that could not go on. The ledger must be open.
func (r *Runtime) Resume(ctx context.Context, run ledger.Run, how api.Resumption, o Options) (*Session, error) {
	p, err := r.ledger.Plan(ctx, run.ID)
	if err == nil {
		err = cmp.Or(how.Check(p), r.Env.RequireKey(p))
	}
	if err != nil {
		return nil, err
	}
	s, err := r.Start(ctx, run.Pool, p, o)
	if err != nil {
		return nil, err
	}
	// The worker looks for the tools now, so that [api.Resume] can refuse before any job is skipped for one.
	toolsets, err := r.ledger.Toolsets(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	var pinned []*proto.Toolset
	for _, t := range toolsets {
		if t.Probe != nil {
			pinned = append(pinned, t.Spec)
		}
	}
	_, err = s.worker.Offer(ctx, pinned)
	return s, err
}

// Resumer returns the dashboard's Revive function. For a run that nothing works on, that starts a session and calls drive
// in the background. The sessions last until ctx ends at most, and Close waits for them. The ledger must be open.
func (r *Runtime) Resumer(ctx context.Context, o Options, drive func(s *Session, run string),
) func(context.Context, ledger.Run, func(context.Context) error) error {
	var starting sync.Mutex // keeps a second click from waiting for the lead that the first has won
	var driving sync.WaitGroup
	r.OnClose(driving.Wait)
	parent := r.Child() // a copy that Close does not change under a request
	return func(request context.Context, run ledger.Run, reopen func(context.Context) error) error {
		starting.Lock()
		defer starting.Unlock()
		led, err := parent.ledger.IsLed(request, run.Pool)
		if err != nil {
			return err
		} else if led || run.Pool == api.SharedPool {
			return reopen(request)
		}
		own := parent.Child()
		s, err := own.Resume(ctx, run, api.Resumption{}, o)
		if err == nil {
			err = reopen(context.WithoutCancel(request)) // setting up a tool may have outlasted the request
		}
		if err != nil {
			own.Close()
			return err
		}
		driving.Go(func() {
			defer own.Close()
			drive(s, run.ID)
		})
		return nil
	}
}
