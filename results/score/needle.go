package score

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/proto"
)

var answerMetrics = append([]Metric{
	{"tokens", Amount, Lower}, {"latency_ms", Amount, Lower}, {"index_ms", Amount, Lower}, {"timeout_rate", Rate, Lower}, {modelTokens, Amount, Lower},
}, drivenMetrics...)

// scoreAnswer begins the scores of an answer in text with what it took.
func scoreAnswer(r Rollout) Scores {
	o := r.Steps[proto.StepAnswer]
	s, found := timesOfSet(o), o.GetRetrieval()
	if s["tokens"] = float64(found.GetTokens()); found != nil && found.IndexMs != nil {
		s["index_ms"] = *found.IndexMs
	}
	scoreDriven(s, r, modelTokens, "latency_ms")
	return s
}

func needle(*proto.Suite) Scorer {
	return Scorer{
		Headline: []string{passAt1, "precision", "recall", "files", "tokens", "latency_ms", costUSD}, Score: scoreNeedle,
		Metrics: append([]Metric{{passAt1, Rate, Higher}, {"precision", Share, Higher}, {"recall", Share, Higher}, {"files", Amount, Neutral}}, answerMetrics...),
	}
}

func scoreNeedle(r Rollout) Scores {
	s, o, rule := scoreAnswer(r), r.Steps[proto.StepAnswer], r.Task.Truth.GetNeedle()
	if rule != nil && rule.Number != nil {
		right, all := numbersNear(o.GetAnswer(), *rule.Number, rule.Tolerance)
		s[passAt1], s["precision"] = is(right > 0), float64(right)/float64(max(all, 1))
		return s
	}
	named, truth := o.GetRetrieval().GetPaths(), r.Task.Truth.GetFiles()
	found, wanted := len(Compare(named, rule.GetWanted()).Hits), len(rule.GetWanted())
	var passed bool
	switch r.Task.Labels[proto.LabelType] {
	case proto.NeedleCallChain, proto.NeedleImpact:
		passed = 2*found >= wanted && len(named) >= int(rule.GetMinFiles())
	case proto.NeedleDeadCode:
		passed = len(named) > 0 || !saysNone.MatchString(o.GetAnswer())
	case proto.NeedleQuiz:
		passed = found > 0
	case proto.NeedleSymbol:
		sources := slices.DeleteFunc(slices.Clone(named), func(p string) bool { return !proto.HasExtension(p, r.Task.Repo.GetExtensions()) })
		passed = found == wanted && len(sources) >= int(rule.GetMinFiles())
	}
	s[passAt1], s["files"] = is(passed && !o.GetTimedOut()), float64(len(named))
	if len(truth) > 0 {
		// To repeat the file that the question is about is no mistake.
		m := Compare(named, truth)
		m.Extras = slices.DeleteFunc(m.Extras, func(p string) bool {
			return proto.PathKey(p) == proto.PathKey(proto.CleanPath(r.Task.Subjects["file"]))
		})
		s["precision"], s["recall"] = m.Scores()["precision"], m.Scores()["recall"]
	}
	return s
}

var (
	// saysNone matches an answer without words, and one that starts by saying that there is nothing.
	saysNone = regexp.MustCompile(`(?i)^[^\pL\pN]*(?:$|(?:found )?(?:no|none|nothing|null|0)\b)`)
	// numberLike is a word or path. Only one that is a whole number and no more counts.
	numberLike = regexp.MustCompile(`-?\d{1,3}(?:,\d{3})+\b|-?[\pL\pN_]+(?:[./-][\pL\pN_]+)*`)
)

// numbersNear counts a text's distinct whole numbers, and those of them within the tolerance.
func numbersNear(text string, want, tolerance int64) (near, all int) {
	seen := map[int64]bool{}
	for _, word := range numberLike.FindAllString(text, -1) {
		if n, err := strconv.ParseInt(strings.ReplaceAll(word, ",", ""), 10, 64); err == nil && !seen[n] {
			if seen[n] = true; n >= want-tolerance && n <= want+tolerance {
				near++
			}
		}
	}
	return near, len(seen)
}
