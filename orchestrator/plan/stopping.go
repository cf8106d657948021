package plan

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/gate"
	"assay/results/score"
	"assay/results/stopping"
	"assay/suites"
)

// addStopping checks an entry's stop_early. A rehearsal measures nothing, and so tries every task.
func (d *Draft) addStopping(e *sweep.Suite, s *proto.Suite) error {
	if e.StopEarly && whyNoLooks(s) != "" {
		return d.sweep.Doc.Errorf(e.Place.In("stop_early"), "suite %s cannot stop early: %s; remove stop_early", s.Name, whyNoLooks(s))
	}
	s.StopEarly = e.StopEarly && !d.Plan.Rehearsal
	return nil
}

// whyNoLooks says why a look at the suite would have nothing to test, or is empty.
func whyNoLooks(s *proto.Suite) string {
	scorer, _ := score.For(s)
	deciding, byTask := gate.Metrics(scorer)[scorer.Deciding()]
	switch {
	case len(s.Arms) < 2:
		return "it takes two arms to make a comparison"
	case !byTask || deciding.Under != "":
		return "it is not decided by a mean over tasks"
	}
	return ""
}

// remarkOnLooks says when a suite would look, if all its candidates were valid.
func (d *Draft) remarkOnLooks(e *sweep.Suite, s *proto.Suite) {
	def := suites.Named(s.Suite)
	switch {
	case !e.StopEarly:
		return
	case d.Plan.Rehearsal:
		d.remark(s, "a rehearsal never stops early")
		return
	case def.Yields != nil:
		d.remark(s, "it may stop early, at looks that are fixed once its tasks are made")
		return
	}
	tasks := Outline(&proto.Plan{Suites: []*proto.Suite{s}}).Suites[0].Tasks
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *proto.Task) bool { return t.Skip != nil })
	schedule := stopping.Schedule(tasks, d.Plan.Seed, len(s.Arms)-1)
	if len(schedule.Looks) == 0 {
		d.remark(s, "%s", stopping.TooSmall(schedule))
		return
	}
	var looks []string
	for _, l := range schedule.Looks {
		looks = append(looks, fmt.Sprintf("%d (p < %.2g)", l.Units, l.Alpha))
	}
	proviso := ""
	if def.Graded {
		proviso = ", if verification rejects none"
	}
	d.remark(s, "it may stop early, so the jobs above are the most that it runs; it looks after %s of its %ss%s",
		strings.Join(looks, ", "), schedule.Unit, proviso)
}

// holdBack fixes a suite's looks, given its last drafts and the stored tasks that they may add to, and holds the drafts that
// come after the first look. It reports whether there are any looks.
func holdBack(seed uint64, s *proto.Suite, drafts []ledger.TaskDraft, stored []*ledger.Task) bool {
	prepared := map[int][]ledger.Job{}
	for _, t := range stored {
		prepared[t.N] = t.Jobs
	}
	var valid []*proto.Task
	var unverified []string
	for _, d := range drafts {
		needs := func(is func(*proto.Outcome) bool) bool {
			return slices.ContainsFunc(d.Jobs, func(j ledger.Draft) bool {
				return slices.ContainsFunc(j.Needs, func(n int) bool { return n < d.Stored && is(prepared[d.N][n].Outcome) })
			})
		}
		switch {
		case d.Task.Skip != nil || needs(func(o *proto.Outcome) bool { return o.GetBlocks() != nil }):
		case needs(func(o *proto.Outcome) bool { return o.GetClass() != proto.Class_CLASS_SCORED }):
			unverified = append(unverified, d.Task.Id)
		default:
			valid = append(valid, d.Task)
		}
	}
	s.Stopping = stopping.Schedule(valid, seed, len(s.Arms)-1)
	looks := s.Stopping.Looks
	if len(looks) == 0 {
		return false
	}
	// A retry may yet verify a task, which must then not run ahead of the others.
	last := looks[len(looks)-1]
	last.Tasks = append(last.Tasks, unverified...)
	later := slices.Sorted(slices.Values(proto.TasksOf(looks[1:])))
	for i, d := range drafts {
		_, drafts[i].Held = slices.BinarySearch(later, d.Task.Id)
	}
	return true
}
