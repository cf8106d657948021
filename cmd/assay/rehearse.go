package main

import (
	"errors"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"assay/proto"
)

func (f *sweepFlags) registerRehearse(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.rehearse, "rehearse", false,
		"do a dry run with a scripted model: it needs no API key, costs nothing and measures nothing")
}

func (f *sweepFlags) registerFewTasks(cmd *cobra.Command) {
	cmd.Flags().Func("rehearse-tasks", "rehearse only `N` tasks of each suite, once each", func(text string) error {
		n, err := strconv.ParseUint(text, 10, 16)
		if err != nil || n == 0 {
			return errors.New("give a number of tasks from 1 to 65535")
		}
		f.rehearse, f.fewTasks = true, uint16(n)
		return nil
	})
}

// keepFewTasks cuts a rehearsal's suite down to some tasks, from as many repositories as can be. A suite with a quota keeps its
// order instead, so that the verifications are the first that the paid run needs.
func keepFewTasks(s *proto.Suite, n int) {
	s.Rollouts = min(s.Rollouts, 1)
	if s.Quota > 0 {
		s.Quota = min(s.Quota, int32(n))
		return
	}
	rank, taken := map[*proto.Task]int{}, map[string]int{}
	s.Tasks = slices.DeleteFunc(s.Tasks, func(t *proto.Task) bool { return t.Skip != nil })
	for _, t := range s.Tasks {
		rank[t] = taken[t.Repo.GetName()]
		taken[t.Repo.GetName()]++
	}
	slices.SortStableFunc(s.Tasks, func(a, b *proto.Task) int { return rank[a] - rank[b] })
	s.Tasks = s.Tasks[:min(n, len(s.Tasks))]
	for _, t := range s.Tasks {
		if m := t.Mutation; m != nil { // it yields the tasks
			m.Mutants, m.Curated = 1, nil
		}
	}
}
