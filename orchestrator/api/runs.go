package api

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator"
	"assay/proto"
	"assay/results"
)

// RunRef names a run: by its id, by a sweep's name for that sweep's newest, by a baseline's name, or as "latest".
type RunRef struct {
	Run string `path:"run" json:"-"`
}

// ofRun finds the run that an input names before the operation is done.
func ofRun[In interface{ ref() string }, Out any](
	do func(context.Context, *Service, ledger.Run, In) (Out, error),
) func(context.Context, *Service, In) (Out, error) {
	return func(ctx context.Context, s *Service, in In) (none Out, err error) {
		run, err := s.Ledger.FindRun(ctx, in.ref())
		if err != nil {
			return none, err
		}
		return do(ctx, s, run, in)
	}
}

func (r RunRef) ref() string { return r.Run }

// Newest limits a list of runs.
type Newest struct {
	// Limit is 20 if it is not given.
	Limit uint16 `json:"limit"`
}

// Runs lists runs.
var Runs = define("GET /runs", "List the newest runs", func(ctx context.Context, s *Service, in Newest) ([]ledger.Run, error) {
	return s.Ledger.Runs(ctx, int(cmp.Or(in.Limit, 20)))
})

// FindRun finds a run.
var FindRun = define("GET /runs/{run}", "Find a run by its id, by its sweep's or a baseline's name, or as latest",
	ofRun(func(_ context.Context, _ *Service, run ledger.Run, _ RunRef) (ledger.Run, error) { return run, nil }))

// Status says how a run stands.
var Status = define("GET /runs/{run}/status", "Count a run's jobs and its spend",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) (ledger.Status, error) {
		return s.Ledger.Status(ctx, run)
	}))

// Jobs lists a run's jobs.
var Jobs = define("GET /runs/{run}/jobs", "List a run's jobs, without their evidence",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) ([]*results.Job, error) {
		p, err := s.Ledger.Plan(ctx, run.ID)
		if err != nil {
			return nil, err
		}
		jobs := []*results.Job{}
		err = s.Ledger.EachTask(ctx, run.ID, func(task *ledger.Task) error {
			for _, stored := range task.Jobs {
				job := results.Describe(run, p, task, stored)
				job.Steps, jobs = nil, append(jobs, job)
			}
			return nil
		})
		return jobs, err
	}))

// Lost lists a run's lost jobs.
var Lost = define("GET /runs/{run}/lost", "List a run's lost jobs",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) ([]ledger.LostJob, error) {
		return s.Ledger.Lost(ctx, run.ID)
	}))

// The two ways to stop a run. Each returns the run as it is afterwards.
var (
	Pause  = define("POST /runs/{run}/pause", "Start no more of a run's jobs", stop("pause", ledger.RunPaused))
	Cancel = define("POST /runs/{run}/cancel", "Stop a run, keeping all that it has done", stop("cancel", ledger.RunCancelled))
)

func stop(verb, state string) func(context.Context, *Service, RunRef) (ledger.Run, error) {
	return ofRun(func(ctx context.Context, s *Service, run ledger.Run, _ RunRef) (ledger.Run, error) {
		detail := cmp.Or(s.StopDetail, "stopped by `assay "+verb+"`")
		stopped, err := s.Ledger.Stop(ctx, run.ID, state, &proto.Skip{Reason: state, Detail: detail})
		if err != nil {
			return run, err
		} else if !stopped && run.State != state {
			return run, fault.Inputf("run %s has ended, so there is nothing to %s", run.ID, verb)
		}
		return s.Ledger.FindRun(ctx, run.ID)
	})
}

// Resumption says how a run goes on.
type Resumption struct {
	RunRef
	// Budget is the new limit in dollars, with what the run has spent.
	Budget *float64 `json:"budget_usd,omitempty"`
	// Retry are lost jobs to run again. A paused or cancelled run then runs no others. Without any, the skipped jobs run.
	Retry []int64 `json:"retry,omitempty"`
	// Discard are scored jobs to throw out and run again, and Why is the reason that the scorecard gives for that.
	Discard []int64 `json:"discard,omitempty"`
	Why     string  `json:"why,omitempty"`
}

// Check refuses a budget that the run's plan cannot take.
func (in Resumption) Check(p *proto.Plan) error {
	switch {
	case in.Budget == nil:
	case !(*in.Budget > 0) || math.IsInf(*in.Budget, 0):
		return fault.Inputf("--budget must be a number of dollars above 0, not %v", *in.Budget)
	case p != nil && p.PaidArm() == nil:
		return fault.Inputf("run %s pays for no model, so it takes no --budget", in.Run)
	}
	return nil
}

// Resume puts jobs back in line.
var Resume = define("POST /runs/{run}/resume", "Continue a run, with its skipped jobs or with the lost and scored ones that are named",
	ofRun(func(ctx context.Context, s *Service, run ledger.Run, in Resumption) (None, error) {
		p, err := s.Ledger.Plan(ctx, run.ID)
		if err == nil {
			err = cmp.Or(in.Check(p), s.RequireWorkers(ctx, run))
		}
		if err == nil && run.Pool != SharedPool { // a fleet may yet get the tool, and says meanwhile what its jobs wait for
			err = orchestrator.RequireTools(ctx, s.Ledger, run, slices.Concat(in.Retry, in.Discard))
		}
		if err == nil && in.Budget != nil {
			err = s.Ledger.SetBudget(ctx, run.ID, *in.Budget)
		}
		if err == nil && len(in.Discard) > 0 {
			err = s.Ledger.Discard(ctx, run.ID, in.Discard, in.Why)
		}
		switch {
		case err != nil:
			return None{}, err
		case len(in.Retry)+len(in.Discard) > 0:
			return None{}, s.Ledger.Retry(ctx, run.ID, in.Retry)
		}
		return None{}, s.Ledger.Resume(ctx, run.ID)
	}))

// RequireWorkers refuses a run whose jobs nobody would take if they were put back in line.
func (s *Service) RequireWorkers(ctx context.Context, run ledger.Run) error {
	if s.Driving || run.Pool == SharedPool {
		return nil
	}
	led, err := s.Ledger.IsLed(ctx, run.Pool)
	if err == nil && !led {
		return fault.Inputf("run %s is not the fleet's, so no shared worker takes its jobs; "+
			"use `assay resume %[1]s`, `assay retry %[1]s` or `assay ui` with its database and without ASSAY_SERVER", run.ID)
	}
	return err
}

// Worker is a worker with the jobs that it has been given.
type Worker struct {
	ledger.Worker
	Jobs int `json:"jobs"`
}

// FleetStatus is who works on the fleet's runs.
type FleetStatus struct {
	Version string `json:"version"`
	// Led says that an orchestrator dispatches.
	Led     bool     `json:"led"`
	Workers []Worker `json:"workers"`
}

// Fleet describes the fleet.
var Fleet = define("GET /fleet", "List the fleet's workers, and say whether an orchestrator dispatches", func(
	ctx context.Context, s *Service, _ None,
) (f FleetStatus, err error) {
	f.Led, err = s.Ledger.IsLed(ctx, SharedPool)
	if err != nil {
		return f, err
	}
	workers, err := s.Ledger.Workers(ctx, SharedPool)
	if err != nil {
		return f, err
	}
	loads, err := s.Ledger.Loads(ctx, SharedPool)
	jobs := map[string]int{}
	for _, load := range loads {
		jobs[load.Worker] += load.Jobs
	}
	f.Version, f.Workers = s.Version, make([]Worker, len(workers))
	for i, w := range workers {
		f.Workers[i] = Worker{w, jobs[w.ID]}
	}
	return f, err
})

// Slots is how many jobs the fleet can run at once.
func (f FleetStatus) Slots() (slots int) {
	for _, w := range f.Workers {
		slots += w.Slots
	}
	return slots
}
