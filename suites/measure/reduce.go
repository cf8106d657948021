package measure

import (
	"context"
	"slices"

	"assay/internal/git"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/suites"
)

// reduce has each arm shorten the C# of a repository's pinned commit, and Roslyn find what is kept.
var reduce = suites.Definition{
	Name:   "reduce",
	About:  "How many tokens does shortening the source save, and what of the public API is kept?",
	Arms:   &sweep.ArmSet{Name: "reduce", Files: files, Placeholders: []string{"level", "file", "files"}},
	Scorer: reduceScorer,
	Kinds:  []string{proto.KindCommand, proto.KindMCP, proto.KindStrip},
	Keys:   []string{"levels"},
	Settings: func(e *sweep.Suite, s *proto.Suite) {
		s.Tree, s.Settings = sweep.TreePinned, &proto.Settings{Levels: e.Levels}
		if e.Levels == nil {
			s.Settings.Levels = []string{"standard", "aggressive", "skeleton", "publicApi"}
		}
		s.Notes = append(s.Notes, "Read what is saved beside what is kept: an empty answer saves all. An arm that takes no level gives the "+
			"same answer at each.")
	},
	Tasks:  suites.PinnedTask,
	Graded: true,
	Finish: func(ctx context.Context, r *suites.Repository, _ *sweep.Suite, t *proto.Task) error {
		tree, err := r.Tree(ctx, t.Commit)
		if err == nil && !slices.ContainsFunc(tree.Entries, func(f git.Entry) bool {
			return f.IsFile() && proto.IsWrittenCSharp(f.Path) && proto.HasExtension(f.Path, t.Repo.Extensions)
		}) {
			t.Skip = suites.Invalid("the tree has no C# source to reduce")
		}
		return err
	},
	Jobs: func(d *suites.Drafter) {
		for arm, rollout := range d.Cells() {
			reduced := d.Ask(proto.StepReduce, arm, rollout)
			d.AddOracle(suites.Job{Step: proto.StepSurface, Arm: arm, Rollout: rollout, Needs: []int{reduced}, ReadsNeeds: true})
		}
	},
}
