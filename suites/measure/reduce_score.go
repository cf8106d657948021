package measure

import (
	"assay/proto"
	"assay/results/score"
)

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
