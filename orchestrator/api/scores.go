package api

import (
	"context"

	"assay/internal/ledger"
	"assay/results"
)

// TaskScore is what one arm made of one task.
type TaskScore struct {
	Suite string       `json:"suite"`
	Task  string       `json:"task"`
	Repo  string       `json:"repo"`
	Arm   string       `json:"arm"`
	Jobs  results.Jobs `json:"jobs"`
	// Job is that of its first rollout.
	Job int64 `json:"job"`
	// Means are by metric, over the scored rollouts.
	Means map[string]float64 `json:"means"`
}

// Scores lists the values that a scorecard averages.
var Scores = define("GET /runs/{run}/scores", "List each arm's scores on each task that it was asked",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) ([]TaskScore, error) {
		card, err := results.Load(ctx, s.Ledger, run)
		if err != nil {
			return nil, err
		}
		scores := []TaskScore{}
		for _, suite := range card.Suites {
			for _, r := range suite.Rows {
				for _, c := range r.Cells {
					if len(c.Jobs) > 0 {
						scores = append(scores, TaskScore{suite.Name, r.Task, r.Repo, c.Arm, c.Counts(), c.Jobs[0].Job, c.Means()})
					}
				}
			}
		}
		return scores, nil
	}))
