package fleettest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
)

// Run describes a run whose tasks all have the same jobs.
type Run struct {
	Name string
	// Tasks is 1 if zero. They are named t0, t1 and so on.
	Tasks int
	// Jobs is one job of the arm "a" if empty. Each arm has a tool of its own, and stems are filled in.
	Jobs     []ledger.Draft
	Priority int32
	Fresh    bool
	// Budget is in dollars. The arms whose jobs have a [ledger.SweepScope] are agents if it is set.
	Budget float64
	// Open leaves the run's suite open to more jobs.
	Open bool
}

// Attempts is how many lost attempts lose a job of a [Run].
const Attempts = 2

func (r Run) name() string { return cmp.Or(r.Name, "sweep") }

// Work returns the run's jobs, for tasks that have this many stored already.
func (r Run) Work(stored int) ledger.Work {
	jobs, toolsets := slices.Clone(r.Jobs), map[string]*proto.Toolset{}
	if len(jobs) == 0 {
		jobs = []ledger.Draft{{Arm: "a"}}
	}
	for i, j := range jobs {
		t := &proto.Toolset{Arm: &proto.Arm{Name: j.Arm, Kind: j.Arm}}
		if r.Budget > 0 && j.Scope == ledger.SweepScope(r.name()) {
			t.Arm.Agent = &proto.Agent{}
		}
		jobs[i].Toolset, toolsets[t.Digest()] = t.Digest(), t
	}
	return ledger.Work{Toolsets: toolsets, Tasks: func(yield func(ledger.TaskDraft) bool) {
		for n := range max(r.Tasks, 1) {
			task := &proto.Task{Id: fmt.Sprint("t", n), Repo: &proto.Repo{Name: "repo"}, Truth: &proto.Truth{Files: []string{"Secret.cs"}}}
			for i, j := range jobs {
				jobs[i].Stem = proto.Hash(task.Id, j.Step, j.Arm, fmt.Sprint(j.Rollout))
			}
			if !yield(ledger.TaskDraft{N: n, Task: task, Stored: stored, Jobs: jobs}) {
				return
			}
		}
	}}
}

// Submit commits a run and returns its id.
func (f *Fleet) Submit(r Run) string {
	f.t.Helper()
	run := ledger.NewRun{ID: rand.Text(), Pool: Pool, Work: r.Work(0), Plan: &proto.Plan{
		Name: r.name(), Budget: &proto.Budget{Usd: r.Budget}, Priority: r.Priority, Fresh: r.Fresh, Attempts: Attempts,
		Suites: []*proto.Suite{{Name: "suite"}},
	}}
	if r.Open {
		run.Open = []int{0}
	}
	testenv.Check(f.t, f.Ledger.CreateRun(f.t.Context(), run))
	return run.ID
}

// Jobs returns a run's jobs as they stand, in the order planned.
func (f *Fleet) Jobs(run string) (jobs []ledger.Job) {
	f.t.Helper()
	testenv.Check(f.t, f.Ledger.EachTask(f.t.Context(), run, func(t *ledger.Task) error {
		jobs = append(jobs, t.Jobs...)
		return nil
	}))
	return jobs
}

// AwaitState waits until a run is in a state, and returns it.
func (f *Fleet) AwaitState(id, state string) (run ledger.Run) {
	f.t.Helper()
	testenv.Eventually(f.t, "the run is "+state, func() bool {
		var err error
		run, err = f.Ledger.FindRun(f.t.Context(), id)
		testenv.Check(f.t, err)
		return run.State == state
	})
	return run
}

// Await waits until a run is done, checks that every job has an outcome, and returns the jobs.
func (f *Fleet) Await(run string) []ledger.Job {
	f.t.Helper()
	f.AwaitState(run, ledger.RunDone)
	jobs := f.Jobs(run)
	for _, j := range jobs {
		if j.Outcome == nil {
			f.t.Fatalf("the run is done, but job %d is %s without an outcome", j.ID, j.State)
		}
	}
	return jobs
}

// Results returns how each of a job's attempts ended.
func (f *Fleet) Results(job int64) (results []string) {
	f.t.Helper()
	attempts, err := f.Ledger.Attempts(f.t.Context(), job)
	testenv.Check(f.t, err)
	for _, a := range attempts {
		results = append(results, a.Result)
	}
	return results
}
