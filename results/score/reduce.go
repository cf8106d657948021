package score

import "assay/proto"

// reduce has the same metrics at each of the suite's levels.
func reduce(suite *proto.Suite) Scorer {
	levels := suite.Settings.GetLevels()
	var headline, rest []Metric
	for _, level := range levels {
		headline = append(headline, Metric{level + "_saved", Share, Higher}, Metric{level + "_types_kept", Share, Higher}, Metric{level + "_methods_kept", Share, Higher})
		rest = append(rest, Metric{level + "_names_kept", Share, Higher}, Metric{level + "_tokens", Amount, Lower})
	}
	rest = append(rest, Metric{"source_tokens", Amount, Neutral}, Metric{"timeout_rate", Rate, Lower})
	control := &Control{Why: "it saves tokens by leaving out public names", Unearned: func(s Scores) float64 {
		kept, known := s[levels[0]+"_names_kept"]
		return s[levels[0]+"_saved"] * (1 - kept) * is(known)
	}}
	return Scorer{Headline: names(headline), Metrics: append(headline, rest...), Control: control, Score: func(r Rollout) Scores {
		reduced, surface := r.Steps[proto.StepReduce], r.Steps[proto.StepSurface].GetSurface()
		source := float64(reduced.GetReduction().GetSourceTokens())
		s := Scores{"source_tokens": source, "timeout_rate": is(reduced.GetTimedOut())}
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
