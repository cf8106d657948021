package plan

import (
	"context"
	"slices"

	"assay/internal/git"
	"assay/internal/ledger"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// reduce has each arm shorten the C# of a repository's pinned commit, and Roslyn find what is kept.
var reduce = definition{
	question: "reduce",
	kinds:    []string{proto.KindCommand, proto.KindMCP, proto.KindStrip},
	keys:     []string{"levels"},
	settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Levels: e.Levels}
		if e.Levels == nil {
			s.Settings.Levels = []string{"standard", "aggressive", "skeleton", "publicApi"}
		}
		s.Notes = append(s.Notes, "Read what is saved beside what is kept: an empty answer saves all. An arm that takes no level gives the same answer at each.")
	},
	tasks:  health.tasks,
	graded: true,
	finish: func(ctx context.Context, r *repository, _ *sweep.Suite, t *proto.Task) error {
		tree, err := r.tree(ctx, t.Commit)
		if err == nil && !slices.ContainsFunc(tree.entries, func(f git.Entry) bool {
			return f.IsFile() && proto.IsWrittenCSharp(f.Path) && proto.HasExtension(f.Path, t.Repo.Extensions)
		}) {
			t.Skip = &proto.Skip{Reason: proto.ReasonTaskInvalid, Detail: "the tree has no C# source to reduce"}
		}
		return err
	},
	jobs: func(d *drafter) {
		for arm, rollout := range d.cells() {
			reduced := d.add(job{step: proto.StepReduce, arm: arm, rollout: rollout, scope: reuseOf(arm)})
			d.add(job{step: proto.StepSurface, arm: arm, rollout: rollout, tool: oracle, dotnet: true, unprompted: true,
				needs: []int{reduced}, readsNeeds: true, scope: ledger.ScopeAny})
		}
	},
}
