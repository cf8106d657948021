package plan

import (
	"iter"
	"slices"
	"time"

	"assay/internal/ledger"
	"assay/proto"
	"assay/suites"
)

// Start returns what a new run begins with: the plan to store, its first work, and the suites that
// will grow or take looks. The longest tasks come first, by the times given or else by the corpus's.
func Start(p *proto.Plan, times map[string]time.Duration) (stored *proto.Plan, work ledger.Work, open []int) {
	stored = withoutTasks(p)
	for n, suite := range p.Suites {
		stored.Suites[n].Stopping = nil
		if grows := suites.Named(suite.Suite).Grows; grows != nil && grows(p, suite) {
			stored.Suites[n].Tasks = suite.Tasks
			open = append(open, n)
		}
	}
	x := suites.NewExpansion(p)
	var drafts []iter.Seq[ledger.TaskDraft]
	first := 0
	for n, suite := range p.Suites {
		if slices.Contains(open, n) {
			continue
		}
		order := longestFirst(times, len(suite.Agents()) > 0)
		own := draftAll(x, n, first, slices.SortedStableFunc(slices.Values(suite.Tasks), order))
		if suite.StopEarly {
			all := slices.Collect(own)
			own = slices.Values(all)
			if holdBack(p.Seed, stored.Suites[n], all, nil) {
				open = append(open, n)
			}
		}
		drafts, first = append(drafts, own), first+len(suite.Tasks)
	}
	return stored, ledger.Work{Toolsets: x.Toolsets, Tasks: func(yield func(ledger.TaskDraft) bool) {
		for _, own := range drafts {
			for d := range own {
				if !yield(d) {
					return
				}
			}
		}
	}}, open
}

// draftAll drafts the jobs of a suite's tasks, which it numbers from first.
func draftAll(x *suites.Expansion, n, first int, tasks []*proto.Task) iter.Seq[ledger.TaskDraft] {
	suite := x.Plan.Suites[n]
	def := suites.Named(suite.Suite)
	return func(yield func(ledger.TaskDraft) bool) {
		for i, t := range tasks {
			d := suites.Drafter{Expansion: x, Suite: suite, TaskDraft: ledger.TaskDraft{N: first + i, Suite: n, Task: t}}
			def.Jobs(&d)
			if len(d.Jobs) > 0 && !yield(d.TaskDraft) {
				return
			}
		}
	}
}

// withoutTasks copies a plan but for its tasks, which can be many.
func withoutTasks(p *proto.Plan) *proto.Plan {
	tasks := make([][]*proto.Task, len(p.Suites))
	for i, s := range p.Suites {
		tasks[i], s.Tasks = s.Tasks, nil
	}
	bare := proto.Clone(p)
	for i, s := range p.Suites {
		s.Tasks = tasks[i]
	}
	return bare
}

// Toolsets returns the toolsets of a plan's [Outline], by digest.
func Toolsets(p *proto.Plan) map[string]*proto.Toolset {
	_, work, _ := Start(Outline(p), nil)
	for range work.Tasks { // drafting the jobs is what collects their toolsets
	}
	return work.Toolsets
}

// Identity is equal for two plans that ask the same questions in the same way, so that the second
// continues the first's run. The budget, the priority and the sweep's wording are no part of it.
func Identity(p *proto.Plan) string {
	bare := withoutTasks(p)
	bare.Sweep, bare.Budget, bare.Priority, bare.Attempts, bare.AssayVersion = "", nil, 0, 0, ""
	parts := []string{string(proto.Encode(bare))}
	for _, s := range p.Suites {
		for _, t := range s.Tasks {
			t = proto.Clone(t)
			t.ChangedFiles, t.VerifySeconds, t.Repo.Origin = nil, 0, ""
			t.Repo.Id, t.Repo.Url, t.Repo.Bundle, t.Repo.Submodules = "", "", "", nil // where it is kept is not what is asked
			parts = append(parts, proto.Hash(proto.Encode(t)))
		}
	}
	return proto.Hash(parts...)[:32]
}
