package api

import (
	"context"
	"io"
	"maps"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/proto"
	"assay/results"
)

// Rescoring is a run with the plan whose truth and gates it is to be judged by.
type Rescoring struct {
	RunRef
	Plan *proto.Plan `json:"plan"`
}

// Rescore returns the id of a run's rescored copy.
var Rescore = define("POST /runs/{run}/rescore", "Copy a finished run under another sweep's truth and gates, and get the copy's id",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in Rescoring) (string, error) {
		if err := plan.Validate(in.Plan); err != nil {
			return "", err
		}
		stored, err := s.Ledger.Plan(ctx, run.ID)
		if err != nil {
			return "", err
		}
		var tasks []*ledger.Task
		err = s.Ledger.EachTask(ctx, run.ID, func(t *ledger.Task) error {
			t.Jobs, tasks = nil, append(tasks, t)
			return nil
		})
		if err != nil {
			return "", err
		}
		rescored, err := plan.Rescore(run.ID, stored, tasks, in.Plan)
		if err == nil {
			err = results.FixBaselines(ctx, s.Ledger, rescored.Plan)
		}
		if err != nil {
			return "", err
		}
		return s.Ledger.Rescore(ctx, run.ID, rescored)
	}))

// ExportRequest says what an archive contains.
type ExportRequest struct {
	RunRef
	WithoutRepos bool `json:"without_repos,omitempty"`
}

// Export writes an archive. It is a POST to keep viewers from the repositories and the arms' files.
var Export = define("POST /runs/{run}/archive", "Write a run as an archive",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in ExportRequest) (Download, error) {
		repos := map[string]*proto.Repo{}
		err := s.Ledger.EachTask(ctx, run.ID, func(t *ledger.Task) error {
			if !in.WithoutRepos {
				repos[t.Task.Repo.GetBundle()] = t.Task.Repo
			}
			return nil
		})
		open := plan.OpenOrigins(ctx, slices.Collect(maps.Values(repos)))
		return func(w io.Writer) error { return s.Ledger.Export(ctx, run.ID, !in.WithoutRepos, w, open...) }, err
	}))

// Stored is a run that came from elsewhere.
type Stored struct {
	Run string `json:"run"`
	// Added is false if the run was there before.
	Added bool `json:"added"`
}

// Restore stores an archive's run.
var Restore = define("POST /archives", "Store the run of an archive", func(
	ctx context.Context, s *Service, in Upload,
) (out Stored, err error) {
	out.Run, out.Added, err = s.Ledger.Restore(ctx, in)
	return out, err
})

// Import stores another harness's results.
var Import = define("POST /imports", "Store a finished run that was read from another harness's results", func(
	ctx context.Context, s *Service, in ledger.Finished,
) (out Stored, err error) {
	if !in.Sound() {
		return out, fault.Inputf("the run lacks an id, a plan, or an outcome for each job of each task; " +
			"`assay import` makes one from result files")
	}
	out.Run = in.ID
	out.Added, err = s.Ledger.Import(ctx, in)
	return out, err
})
