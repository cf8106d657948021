package measure

import (
	"context"
	"slices"

	"assay/internal/git"
	"assay/orchestrator/sweep"
	"assay/proto"
	"assay/results/score"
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

// reduceScorer has the same metrics at each of the suite's levels.
func reduceScorer(suite *proto.Suite) score.Scorer {
	levels := suite.Settings.GetLevels()
	var headline, rest score.Metrics
	for _, level := range levels {
		headline = append(headline, metrics("*_saved", "*_types_kept", "*_methods_kept").For(level)...)
		rest = append(rest, metrics("*_names_kept", "*_tokens").For(level)...)
	}
	rest = append(rest, metrics("source_tokens", "timeout_rate")...)
	control := &score.Control{Why: "it saves tokens by leaving out public names", Unearned: func(s score.Scores) float64 {
		kept, known := s[levels[0]+"_names_kept"]
		return s[levels[0]+"_saved"] * (1 - kept) * score.Is(known)
	}}
	return score.Scorer{Headline: score.Names(headline), Metrics: append(headline, rest...), Control: control,
		Score: func(r score.Rollout) score.Scores {
			reduced, surface := r.Steps[proto.StepReduce], r.Steps[proto.StepSurface].GetSurface()
			source := float64(reduced.GetReduction().GetSourceTokens())
			s := score.Scores{"source_tokens": source, "timeout_rate": score.Is(reduced.GetTimedOut())}
			for _, level := range levels {
				s[level+"_saved"] = 0
				if tokens, answered := reduced.GetReduction().GetTokens()[level]; answered {
					s[level+"_tokens"], s[level+"_saved"] = float64(tokens), max(0, source-float64(tokens))/max(source, 1)
				}
				all, kept := surface.GetSource(), surface.GetKept()[level]
				s.AddShare(level+"_types_kept", int(kept.GetTypes()), int(all.GetTypes()))
				s.AddShare(level+"_methods_kept", int(kept.GetMethods()), int(all.GetMethods()))
				s.AddShare(level+"_names_kept", int(kept.GetNames()), int(all.GetNames()))
			}
			return s
		}}
}
