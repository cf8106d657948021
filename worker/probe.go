package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"assay/internal/ledger"
	"assay/internal/panics"
	"assay/internal/queue"
	"assay/internal/retry"
	"assay/proto"
)

// probeLife is how long a probe is believed.
const probeLife = 5 * time.Minute

// probesAtOnce is the limit for each run, so that one whose setups are slow keeps no other waiting.
func (w *Worker) probesAtOnce() int { return max(w.Slots, 4) }

// keepProbing looks for the toolsets of new runs, each on its own.
func (w *Worker) keepProbing(ctx context.Context) {
	wake, stop, err := w.Queue.Signals(queue.Workers, w.Pool)
	if err == nil { // else the poll does it
		defer stop()
	}
	var probes sync.WaitGroup
	defer probes.Wait()
	ended := make(chan ledger.Unprobed)
	underWay, byRun := map[string]bool{}, map[string]int{}
	streak := retry.Streak{What: "looking for new runs", Say: retry.Warn(w.Log)}
	for {
		limited, cancel := context.WithTimeout(ctx, w.Lease)
		unprobed, err := w.workers.Unprobed(limited, w.Pool, w.ID, probeLife)
		cancel()
		if ctx.Err() != nil {
			return
		}
		streak.Note(err)
		for _, u := range unprobed {
			if underWay[u.Digest] || byRun[u.Run] >= w.probesAtOnce() {
				continue
			}
			underWay[u.Digest] = true
			byRun[u.Run]++
			probes.Go(func() {
				_, _ = w.offer(ctx, u.Digest, u.Spec) // it gives up only when the worker stops
				select {
				case ended <- u:
				case <-ctx.Done():
				}
			})
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-time.After(time.Second):
		case u := <-ended:
			delete(underWay, u.Digest)
			byRun[u.Run]--
		}
	}
}

// Offer probes toolsets and tells the ledger. It returns the probes by their toolsets' digests.
// A worker does this by itself for active runs; a command calls it to know before it submits one.
func (w *Worker) Offer(ctx context.Context, toolsets []*proto.Toolset) (map[string]*proto.Probe, error) {
	probes := make([]*proto.Probe, len(toolsets))
	var group errgroup.Group
	group.SetLimit(w.probesAtOnce())
	for i, t := range toolsets {
		group.Go(func() (err error) {
			probes[i], err = w.offer(ctx, t.Digest(), proto.Encode(t))
			return err
		})
	}
	err := group.Wait()
	byDigest := make(map[string]*proto.Probe, len(toolsets))
	for i, t := range toolsets {
		byDigest[t.Digest()] = probes[i]
	}
	return byDigest, err
}

// offer probes an encoded toolset, and tries until the ledger has the answer or ctx ends.
func (w *Worker) offer(ctx context.Context, digest string, spec []byte) (probe *proto.Probe, err error) {
	err = panics.Catch(func() error {
		toolset, err := proto.Decode[proto.Toolset](spec)
		if err == nil {
			probe = w.Runner.Probe(ctx, toolset)
		}
		return err
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		probe = &proto.Probe{Problem: proto.Text("looking for the tool failed: " + err.Error())}
	}
	defer w.Queue.Signal(queue.Orchestrators, w.Pool)
	return probe, w.retrying("recording a tool's version").Do(ctx, func() error {
		limited, cancel := context.WithTimeout(ctx, w.Lease)
		defer cancel()
		return w.workers.AddProbe(limited, w.ID, digest, probe)
	})
}
