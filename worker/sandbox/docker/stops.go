package docker

import (
	"context"
	"errors"
	"time"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"

	"assay/worker/soundness"
)

const (
	pingEvery = time.Second
	// pingLimit is how long an engine that runs may take over a ping.
	pingLimit = 10 * time.Second
)

// ReportStops tells the monitor, until ctx ends, when one of this sandbox's containers is paused or the
// engine stands still. The worker's clocks run on meanwhile, and would count that time against the subject.
func (s *Sandbox) ReportStops(ctx context.Context, m *soundness.Monitor) {
	ours := events.ListOptions{Filters: filters.NewArgs(
		filters.Arg("label", workerLabel+"="+s.worker), filters.Arg("event", string(events.ActionPause)))}
	pauses, broken := s.engine.Events(ctx, ours)
	ticker := time.NewTicker(pingEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-pauses:
			m.Report(&soundness.Fault{Reason: soundness.ReasonStoodStill, Detail: "a container was paused"})
		case <-broken:
			pauses, broken = nil, nil
		case <-ticker.C:
			err := s.ping(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				m.Report(&soundness.Fault{Reason: soundness.ReasonStoodStill, Detail: "the Docker engine stood still"})
			} else if err == nil && pauses == nil {
				pauses, broken = s.engine.Events(ctx, ours)
			}
		}
	}
}

func (s *Sandbox) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingLimit)
	defer cancel()
	_, err := s.engine.Ping(ctx)
	return errors.Join(err, ctx.Err())
}
