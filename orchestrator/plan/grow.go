package plan

import (
	"slices"

	"assay/internal/ledger"
	"assay/proto"
)

// growth is an open suite whose jobs are all done, and the jobs being added to it.
type growth struct {
	*expansion
	n     int
	suite *proto.Suite
	// done are the suite's tasks that have jobs, with their outcomes, in the order added.
	done   []*ledger.Task
	next   int
	drafts []*drafter
	work   ledger.Work
}

// stop pauses or cancels the run, in the transaction that stores the growth.
func (g *growth) stop(state, reason, detail string) {
	g.work.State, g.work.Why = state, &proto.Skip{Reason: reason, Detail: detail}
}

// task begins the jobs of a task that has none yet: one that the suite was holding back, or one
// that a preparing job yielded.
func (g *growth) task(t *proto.Task) *drafter {
	g.suite.Tasks = slices.DeleteFunc(g.suite.Tasks, func(held *proto.Task) bool { return held == t })
	g.next++
	return g.draft(ledger.TaskDraft{N: g.next - 1, Suite: g.n, Task: t})
}

// extend begins more jobs for a task that has some.
func (g *growth) extend(t *ledger.Task) *drafter {
	return g.draft(ledger.TaskDraft{N: t.N, Suite: g.n, Task: t.Task, Stored: len(t.Jobs)})
}

func (g *growth) draft(t ledger.TaskDraft) *drafter {
	d := &drafter{g.expansion, g.suite, t}
	g.drafts = append(g.drafts, d)
	return d
}

// Grow returns the next work of an open suite, given the run's stored plan and all its tasks, and
// whether the suite stays open. It changes the plan, which must be stored with the work.
func Grow(p *proto.Plan, suite int, tasks []*ledger.Task) (work ledger.Work, more bool) {
	g := &growth{expansion: newExpansion(p), n: suite, suite: p.Suites[suite]}
	for _, t := range tasks {
		g.next = max(g.next, t.N+1)
		if t.Suite == suite {
			g.done = append(g.done, t)
		}
	}
	more = definitions[g.suite.Suite].grow(g)
	g.work.Toolsets = g.toolsets
	g.work.Tasks = func(yield func(ledger.TaskDraft) bool) {
		for _, d := range g.drafts {
			if len(d.Jobs) > 0 && !yield(d.TaskDraft) {
				return
			}
		}
	}
	return g.work, more
}
