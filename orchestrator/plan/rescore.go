package plan

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/proto"
	"assay/suites"
)

// Rescore puts a run's stored plan and tasks under the truth and gates of a newly compiled plan.
// It refuses one that asks other questions, to which the stored answers would be no answers.
func Rescore(run string, stored *proto.Plan, tasks []*ledger.Task, now *proto.Plan) (ledger.Rescored, error) {
	r := ledger.Rescored{Plan: proto.Clone(stored), Tasks: map[int]*proto.Task{}, Skips: map[int]*proto.Skip{}}
	r.Plan.Sweep, r.Plan.Gates, r.Plan.CorpusHash = now.Sweep, now.Gates, now.CorpusHash
	refuse := func(format string, args ...any) (ledger.Rescored, error) {
		return r, fault.Inputf("%s, so run %s cannot be rescored by it; `assay run` asks what is new and reuses the rest",
			fmt.Sprintf(format, args...), run)
	}
	unmatched := make([]map[string]*proto.Task, len(stored.Suites))
	for i, suite := range r.Plan.Suites {
		at := slices.IndexFunc(now.Suites, func(s *proto.Suite) bool { return s.Name == suite.Name && s.Suite == suite.Suite })
		if at < 0 {
			return refuse("the sweep has no suite %s", suite.Name)
		}
		unmatched[i] = map[string]*proto.Task{}
		for _, t := range now.Suites[at].Tasks {
			unmatched[i][t.Id] = t
		}
		if suites.Named(suite.Suite).Grow == nil { // the notes of one that grows say what its run found
			suite.Notes = now.Suites[at].Notes
		}
		suite.Notes = append(suite.Notes, fmt.Sprintf("Rescored: the answers are those of run %s, with its arms as they were then.", run))
	}
	for _, task := range tasks {
		was := task.Task
		is := unmatched[task.Suite][was.Id]
		delete(unmatched[task.Suite], was.Id)
		switch {
		case was.Proposal != nil:
			continue // its truth is the compiler's, and its repository's task says how it was made
		case is == nil:
			return refuse("the sweep no longer has the task %s", was.Id)
		case was.Skip.GetReason() == proto.ReasonTreeMissing:
			continue
		case is.Skip.GetReason() == proto.ReasonTreeMissing:
			return r, fault.Inputf("the truth of task %s cannot be read: %s; fetch it, or name a clone with --clones", was.Id, is.Skip.Detail)
		case is.Commit != was.Commit || is.Query != was.Query ||
			(is.Truth == nil && !bytes.Equal(proto.Encode(is.Change), proto.Encode(was.Change))):
			return refuse("the sweep asks task %s in other words, or on another commit", was.Id)
		case is.Truth == nil:
			continue // its truth is its tests, which only a job can apply
		case is.Skip != nil:
			r.Skips[task.N] = is.Skip
		case was.Skip != nil:
			r.Skips[task.N] = &proto.Skip{
				Reason: ledger.ReasonNotAsked, Detail: "under its earlier truth the task could not be asked; `assay run` asks it",
			}
		}
		changed := proto.Clone(was)
		changed.Truth, changed.Labels, changed.Skip = is.Truth, is.Labels, r.Skips[task.N]
		r.Tasks[task.N] = changed
	}
	for i, left := range unmatched {
		// A suite that grows may leave candidates untried.
		if len(left) > 0 && suites.Named(stored.Suites[i].Suite).Grow == nil {
			return refuse("the sweep has the new task %s", slices.Min(slices.Collect(maps.Keys(left))))
		}
	}
	return r, nil
}
