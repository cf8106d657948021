package suites

import (
	"slices"

	"assay/internal/ledger"
	"assay/proto"
)

// Growth is an open suite whose jobs are all done, and the jobs being added to it.
type Growth struct {
	*Expansion
	n     int
	Suite *proto.Suite
	// Done are the suite's tasks that have jobs, with their outcomes, in the order added.
	Done   []*ledger.Task
	next   int
	Drafts []*Drafter
	work   ledger.Work
}

// Stop pauses or cancels the run, in the transaction that stores the growth.
func (g *Growth) Stop(state, reason, detail string) {
	g.work.State, g.work.Why = state, &proto.Skip{Reason: reason, Detail: detail}
}

// Begin starts the jobs of a task that has none yet: one that the suite was keeping for later, or one
// that a preparing job yielded.
func (g *Growth) Begin(t *proto.Task) *Drafter {
	g.Suite.Tasks = slices.DeleteFunc(g.Suite.Tasks, func(other *proto.Task) bool { return other == t })
	g.next++
	return g.draft(ledger.TaskDraft{N: g.next - 1, Suite: g.n, Task: t})
}

// Extend begins more jobs for a task that has some.
func (g *Growth) Extend(t *ledger.Task) *Drafter {
	return g.draft(ledger.TaskDraft{N: t.N, Suite: g.n, Task: t.Task, Stored: len(t.Jobs)})
}

func (g *Growth) draft(t ledger.TaskDraft) *Drafter {
	d := &Drafter{g.Expansion, g.Suite, t}
	g.Drafts = append(g.Drafts, d)
	return d
}

// Grow returns the next work of an open suite, given the run's stored plan and all its tasks, and
// whether the suite stays open. It changes the plan, which must be stored with the work.
func Grow(p *proto.Plan, suite int, tasks []*ledger.Task) (work ledger.Work, more bool) {
	g := &Growth{Expansion: NewExpansion(p), n: suite, Suite: p.Suites[suite]}
	for _, t := range tasks {
		g.next = max(g.next, t.N+1)
		if t.Suite == suite {
			g.Done = append(g.Done, t)
		}
	}
	more = Named(g.Suite.Suite).Grow(g)
	g.work.Toolsets = g.Toolsets
	g.work.Tasks = func(yield func(ledger.TaskDraft) bool) {
		for _, d := range g.Drafts {
			if len(d.Jobs) > 0 && !yield(d.TaskDraft) {
				return
			}
		}
	}
	return g.work, more
}
