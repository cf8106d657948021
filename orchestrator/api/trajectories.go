package api

import (
	"context"
	"encoding/json"
	"io"

	"assay/internal/ledger"
	"assay/results"
	"assay/results/atif"
)

// TrajectoryRequest picks rollouts of a run.
type TrajectoryRequest struct {
	RunRef
	results.Selection
}

// Trajectories writes a run's rollouts in ATIF.
var Trajectories = define("GET /runs/{run}/trajectories", "Read the finished rollouts as ATIF trajectories, one a line",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in TrajectoryRequest) (Download, error) {
		return func(w io.Writer) error {
			lines := json.NewEncoder(w)
			lines.SetEscapeHTML(false)
			return results.EachTrajectory(ctx, s.Ledger, run, in.Selection, func(t *atif.Trajectory) error { return lines.Encode(t) })
		}, nil
	}))
