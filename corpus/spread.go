package corpus

import (
	"cmp"
	"slices"
	"strconv"

	"assay/proto"
)

// Spread returns tasks in a seeded order that takes one from each repository in turn, so that any
// first part of it is a sample spread over the repositories, and a larger sample contains a smaller.
func Spread(tasks []*proto.Task, seed uint64) []*proto.Task {
	type ranked struct {
		task       *proto.Task
		round      int
		repo, self string
	}
	salt := strconv.FormatUint(seed, 10)
	all := make([]ranked, len(tasks))
	for i, t := range tasks {
		all[i] = ranked{task: t, repo: proto.Hash(salt, t.Repo.GetName()), self: proto.Hash(salt, t.Id)}
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Compare(a.self, b.self) })
	taken := map[string]int{}
	for i := range all {
		all[i].round = taken[all[i].repo]
		taken[all[i].repo]++
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.round, b.round), cmp.Compare(a.repo, b.repo)) })
	spread := make([]*proto.Task, len(all))
	for i, r := range all {
		spread[i] = r.task
	}
	return spread
}
