package dashboard

import (
	"context"
	"net/http"
	"slices"
	"time"

	"assay/internal/ledger"
	"assay/internal/mask"
	"assay/orchestrator/api"
	"assay/proto"
)

const (
	// stalledAfter is how long a rollout may go without a checkpoint before it is pointed out.
	stalledAfter = 10 * time.Minute
	// listed is how many running jobs, workers or causes of lost jobs a page names.
	listed = 100
)

type progressData struct {
	standing
	history
	Steps []stepTally
	// Skips are the counts of the skipped jobs, and Unserved those of the jobs that no worker can take.
	Skips, Unserved  []ledger.Count
	Stalled, Running []ledger.RunningJob
	Loads            []workerLoad
	Gone             []ledger.Sighting
	Slots            int
	// Behind says that the workers have other runs' jobs, and none of this one's.
	Behind bool
	// RetryNotes say what a retry would do, and NewerRun is the one that has changed an arm with lost jobs.
	RetryNotes []string
	NewerRun   string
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

// NoFleet reports whether the run is the fleet's, and that has no worker.
func (p progressData) NoFleet() bool { return p.Pool == api.SharedPool && p.Workers == 0 }

// Resumable reports whether resuming the run could give a worker something to do.
func (p progressData) Resumable() bool {
	switch p.State {
	case ledger.RunDone:
		return p.Jobs.Skipped > 0
	case ledger.RunActive:
		return p.Workers == 0 && !p.NoFleet()
	}
	return true
}

// NeedsBudget reports whether the run was paused for want of money.
func (p progressData) NeedsBudget() bool {
	return p.Reason == proto.ReasonBudgetSpent && p.Account != nil && p.Account.Empty()
}

func (s *server) progress(r *http.Request, run ledger.Run) (v *view, err error) {
	ctx, data := r.Context(), &progressData{}
	data.standing, err = s.standing(ctx, run)
	if err != nil {
		return nil, err
	}
	data.history, err = s.histories.get(ctx, s.Ledger, run.ID, s.history)
	if err != nil {
		return nil, err
	}
	data.addCounts(data.mask)
	if data.Jobs.Lost > 0 {
		kept, err := api.KeptArms.Call(ctx, s.service, api.RunRef{Run: run.ID})
		if err != nil {
			return nil, err
		}
		data.RetryNotes = api.RetryNotes(run, kept, data.lostArms)
		if i := slices.IndexFunc(kept, func(k api.KeptArm) bool { return k.NewerRun != "" && slices.Contains(data.lostArms, k.Arm) }); i >= 0 {
			data.NewerRun = kept[i].NewerRun
		}
	}
	return &view{Template: "progress", Title: "Progress", Live: true, Data: data}, s.addWorkers(ctx, data)
}

func (p *progressData) addCounts(m mask.Mask) {
	p.Detail = m.Text(p.Detail)
	for group := range ledger.ByStep(p.Counts) {
		p.Steps = append(p.Steps, stepTally{group[0].Suite, group[0].Arm, group[0].Step, ledger.TallyOf(group)})
	}
	for _, c := range p.Counts {
		c.Detail = m.Text(c.Detail)
		if c.Reason != "" && c.Status == ledger.StatusPending {
			p.Unserved = append(p.Unserved, c)
		} else if c.Status == proto.Class_CLASS_SKIPPED.Word() && c.Reason != p.Reason { // The banner has the run's own reason.
			p.Skips = append(p.Skips, c)
		}
	}
}

// addWorkers adds the running jobs and, for an active run, who works on it and who did.
func (s *server) addWorkers(ctx context.Context, p *progressData) error {
	running, err := s.Ledger.Running(ctx, p.ID)
	loads := map[string]int{}
	for _, job := range running {
		loads[job.Worker]++
		if job.Driven && job.Quiet >= stalledAfter {
			p.Stalled = append(p.Stalled, job)
		} else if len(p.Running) < listed {
			p.Running = append(p.Running, job)
		}
	}
	if err != nil || p.State != ledger.RunActive {
		return err
	}
	workers, err := s.Ledger.Workers(ctx, p.Pool)
	if err != nil {
		return err
	}
	for _, w := range workers {
		p.Slots += w.Slots
		if len(p.Loads) < listed {
			p.Loads = append(p.Loads, workerLoad{w, loads[w.ID]})
		}
	}
	for _, seen := range p.sightings {
		if len(p.Gone) < listed && !slices.ContainsFunc(workers, func(w ledger.Worker) bool { return w.ID == seen.Worker }) {
			p.Gone = append(p.Gone, seen)
		}
	}
	all, err := s.Ledger.Loads(ctx, p.Pool)
	p.Behind = len(all) > 0 && !slices.ContainsFunc(all, func(l ledger.Load) bool { return l.Run == p.ID })
	return err
}
