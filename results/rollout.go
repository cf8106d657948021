package results

import (
	"maps"

	"assay/internal/ledger"
	"assay/proto"
	"assay/results/score"
)

// Rollout is one arm's try at one task: a job, or a chain such as a rollout and its grading.
type Rollout struct {
	score.Rollout
	Arm    string
	Number int
	// Job is the first of the chain that is not scored, or else the first of all.
	Job ledger.Job
	// Status is a class, or "pending". Reason and Detail say why it is lost or skipped.
	Status, Reason, Detail string
	// Reused says that the answer is an earlier run's.
	Reused bool
}

const statusScored = "scored"

// Rollouts groups a task's jobs by arm and rollout. In a run that is paused or cancelled, what has
// not ended counts as skipped for that reason.
func Rollouts(run ledger.Run, task *ledger.Task) []*Rollout {
	type cell struct {
		arm     string
		rollout int
	}
	rollouts, cells := make([]*Rollout, 0, len(task.Jobs)), make(map[cell]*Rollout, len(task.Jobs))
	prepared := map[string]*proto.Outcome{}
	for _, job := range task.Jobs {
		if job.Arm == "" {
			prepared[job.Step] = job.Outcome
			continue
		}
		r := cells[cell{job.Arm, job.Rollout}]
		if r == nil {
			r = &Rollout{Arm: job.Arm, Number: job.Rollout, Job: job, Status: statusScored, Reused: job.Source != 0}
			r.Task, r.Steps = task.Task, maps.Clone(prepared)
			r.Beside = func(arm string) map[string]*proto.Outcome {
				if other := cells[cell{arm, r.Number}]; other != nil && other != r && other.Status == statusScored {
					return other.Steps
				}
				return nil
			}
			cells[cell{job.Arm, job.Rollout}], rollouts = r, append(rollouts, r)
		}
		r.Steps[job.Step] = job.Outcome
		if r.Status == statusScored {
			r.follow(run, job)
		}
	}
	return rollouts
}

// follow takes the next job of a chain that is scored so far.
func (r *Rollout) follow(run ledger.Run, job ledger.Job) {
	outcome := job.Outcome
	switch {
	case outcome.GetClass() == proto.Class_CLASS_SCORED:
		return
	case outcome == nil && run.State == ledger.RunActive:
		r.Job, r.Status = job, ledger.StatusPending
		return
	case outcome == nil:
		outcome = (&proto.Skip{Reason: run.Reason, Detail: run.Detail}).Skipped()
	}
	r.Job, r.Status, r.Reason, r.Detail = job, outcome.Class.Word(), outcome.Reason, outcome.Detail
}

// standingOf says how one job stands.
func standingOf(run ledger.Run, job ledger.Job) Check {
	r := Rollout{Status: statusScored, Reason: job.Outcome.GetReason(), Detail: job.Outcome.GetDetail()}
	r.follow(run, job)
	return Check{job.ID, r.Status, r.Reason, r.Detail}
}
