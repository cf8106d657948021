package ledger

import (
	"context"
	"iter"
	"slices"
)

// Tally is a run's jobs by status.
type Tally struct {
	Planned int `json:"planned"`
	Scored  int `json:"scored"`
	Lost    int `json:"lost"`
	Skipped int `json:"skipped"`
	Running int `json:"running"`
	Pending int `json:"pending"`
	// Reused counts the scored jobs that an earlier run did.
	Reused int `json:"reused"`
	// Unserved counts the pending jobs that no worker can take.
	Unserved int `json:"unserved,omitempty"`
}

// TallyOf sums counts.
func TallyOf(counts []Count) Tally {
	var t Tally
	byStatus := map[string]*int{
		"scored": &t.Scored, "lost": &t.Lost, "skipped": &t.Skipped, StatusRunning: &t.Running, StatusPending: &t.Pending,
	}
	for _, c := range counts {
		t.Planned += c.Jobs
		*byStatus[c.Status] += c.Jobs
		if c.Reused {
			t.Reused += c.Jobs
		}
		if c.Status == StatusPending && c.Reason == ReasonNoWorker {
			t.Unserved += c.Jobs
		}
	}
	return t
}

// ByStep yields the counts of each suite, arm and step in turn.
func ByStep(counts []Count) iter.Seq[[]Count] {
	var groups [][]Count
	for i, c := range counts {
		if i == 0 || c.Suite != counts[i-1].Suite || c.Arm != counts[i-1].Arm || c.Step != counts[i-1].Step {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return slices.Values(groups)
}

// Left counts the jobs that have no outcome yet.
func (t Tally) Left() int { return t.Running + t.Pending }

// Worked counts the jobs that took a worker's time.
func (t Tally) Worked() int { return t.Scored + t.Lost - t.Reused }

// Status is how a run stands.
type Status struct {
	Run
	Jobs   Tally   `json:"jobs"`
	Counts []Count `json:"counts"`
	// Account is nil for a run that cannot spend.
	Account *Account `json:"spend,omitempty"`
	// Waits say why jobs have waited for over a minute.
	Waits []Wait `json:"waits,omitempty"`
}

// Status reads how a run stands.
func (s Reader) Status(ctx context.Context, run Run) (Status, error) {
	counts, err := s.Counts(ctx, run.ID)
	if err != nil {
		return Status{}, err
	}
	status := Status{Run: run, Jobs: TallyOf(counts), Counts: counts}
	if run.State == RunActive {
		status.Waits, err = s.Waits(ctx, run.ID)
		if err != nil {
			return status, err
		}
	}
	account, err := SpendStore(s).Account(ctx, run.ID)
	if account.Budget > 0 && !run.Rehearsal {
		status.Account = &account
	}
	return status, err
}

// Word is the run's state as a person would put it.
func (s Status) Word() string {
	switch {
	case s.State != RunActive:
		return s.State
	case s.Workers == 0:
		return "interrupted"
	}
	return "running"
}
