package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/api"
)

const (
	// stalledAfter is how long a rollout may go without a checkpoint before it is pointed out.
	stalledAfter = 10 * time.Minute
	// listed is how many running jobs, and how many workers, a page names.
	listed = 100
)

type progressData struct {
	standing
	Steps []stepTally
	// Reasons are the counts of lost and skipped jobs, and Unserved those of the jobs that no worker can take.
	Reasons, Unserved []ledger.Count
	Stalled, Running  []ledger.RunningJob
	Loads             []workerLoad
	Slots             int
}

type stepTally struct {
	Suite, Arm, Step string
	Jobs             ledger.Tally
}

type workerLoad struct {
	ledger.Worker
	// Running counts its jobs of this run.
	Running int
}

// Resumable reports whether resuming the run could give a worker something to do.
func (p progressData) Resumable() bool {
	if p.State == ledger.RunDone {
		return p.Jobs.Skipped > 0
	}
	return p.State != ledger.RunActive || p.Workers == 0
}

func (s *server) progress(r *http.Request, run ledger.Run) (*view, error) {
	st, err := s.standing(r.Context(), run)
	if err != nil {
		return nil, err
	}
	running, err := s.Ledger.Running(r.Context(), run.ID)
	if err != nil {
		return nil, err
	}
	data, loads := progressData{standing: st}, map[string]int{}
	for group := range ledger.ByStep(st.Counts) {
		data.Steps = append(data.Steps, stepTally{group[0].Suite, group[0].Arm, group[0].Step, ledger.TallyOf(group)})
	}
	for _, c := range st.Counts {
		if c.Reason != "" && c.Status == ledger.StatusPending {
			data.Unserved = append(data.Unserved, c)
		} else if c.Reason != "" {
			data.Reasons = append(data.Reasons, c)
		}
	}
	for _, job := range running {
		loads[job.Worker]++
		if job.Driven && job.Quiet >= stalledAfter {
			data.Stalled = append(data.Stalled, job)
		} else if len(data.Running) < listed {
			data.Running = append(data.Running, job)
		}
	}
	if run.State == ledger.RunActive {
		workers, err := s.Ledger.Workers(r.Context(), run.Pool)
		if err != nil {
			return nil, err
		}
		for _, w := range workers {
			data.Slots += w.Slots
			if len(data.Loads) < listed {
				data.Loads = append(data.Loads, workerLoad{w, loads[w.ID]})
			}
		}
	}
	return &view{Template: "progress", Title: "Progress", Live: len(running) > 0, Data: data}, nil
}

// act changes the run that the path names, and sends the browser to its progress.
func (s *server) act(do func(context.Context, ledger.Run) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		run, err := s.Ledger.FindRun(r.Context(), r.PathValue("run"))
		if err == nil {
			err = do(r.Context(), run)
		}
		if err != nil {
			s.fail(w, r, err)
			return
		}
		http.Redirect(w, r, "/runs/"+url.PathEscape(run.ID)+"/progress", http.StatusSeeOther)
	}
}

func (s *server) cancel(ctx context.Context, run ledger.Run) error {
	_, err := api.Cancel.Call(ctx, s.service, api.RunRef{Run: run.ID})
	return err
}

func (s *server) resume(ctx context.Context, run ledger.Run) error { return s.reopen(ctx, run, nil) }

func (s *server) retry(ctx context.Context, run ledger.Run) error {
	lost, err := api.Lost.Call(ctx, s.service, api.RunRef{Run: run.ID})
	if err != nil {
		return err
	}
	if len(lost) == 0 {
		return fault.Inputf("run %s has no lost jobs, so there is nothing to retry", run.ID)
	}
	jobs := make([]int64, len(lost))
	for i, job := range lost {
		jobs[i] = job.ID
	}
	return s.reopen(ctx, run, jobs)
}

func (s *server) reopen(ctx context.Context, run ledger.Run, retry []int64) error {
	return s.Revive(ctx, run, func(ctx context.Context) error {
		_, err := api.Resume.Call(ctx, s.service, api.Resumption{RunRef: api.RunRef{Run: run.ID}, Retry: retry})
		return err
	})
}
