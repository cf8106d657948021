package api

import (
	"context"

	"assay/internal/ledger"
	"assay/results/adjudicate"
)

// EdgeRequest picks an arm, which may be left out where there is only one.
type EdgeRequest struct {
	RunRef
	Arm string `json:"arm"`
}

// GivenEdges are an arm's edges, and the tasks that it has no answer to.
type GivenEdges struct {
	Edges      []adjudicate.Row `json:"edges"`
	Unanswered []string         `json:"unanswered"`
}

// Edges reads what an arm answered in a run's semantics suites.
var Edges = define("GET /runs/{run}/edges", "List the edges that an arm gave in a run's semantics suites",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in EdgeRequest) (out GivenEdges, err error) {
		out.Edges, out.Unanswered, err = adjudicate.Edges(ctx, s.Ledger, run, in.Arm)
		return out, err
	}))
