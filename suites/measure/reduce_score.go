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
			share := func(name string, part, whole int32) {
				if whole > 0 {
					s[name] = float64(part) / float64(whole)
				}
			}
			for _, level := range levels {
				s[level+"_saved"] = 0
				if tokens, answered := reduced.GetReduction().GetTokens()[level]; answered {
					s[level+"_tokens"], s[level+"_saved"] = float64(tokens), max(0, source-float64(tokens))/max(source, 1)
				}
				all, kept := surface.GetSource(), surface.GetKept()[level]
				share(level+"_types_kept", kept.GetTypes(), all.GetTypes())
				share(level+"_methods_kept", kept.GetMethods(), all.GetMethods())
				share(level+"_names_kept", kept.GetNames(), all.GetNames())
			}
			return s
		}}
}
