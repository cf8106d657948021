package question

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/proto"
	"assay/results/score"
)

const passAtLimit = "pass_at_limit"

// needleFiles is how many files of an answer count for passAtLimit, unless the task wants more; arms get it as {{limit}}.
// wrongNumbers is how many other numbers may stand beside the right one.
const needleFiles, wrongNumbers = 20, 3

func needleScorer(*proto.Suite) score.Scorer {
	return score.Scorer{
		Headline: []string{passAtLimit, score.PassAt1, "precision", "recall", "files", "tokens", "latency_ms", score.CostUSD}, Score: scoreNeedle,
		Always:  score.PassAt1,
		Metrics: append(metrics(passAtLimit, score.PassAt1, "precision", "recall", "files"), answerMetrics...),
		Control: &score.Control{
			Files: leadingFiles, Why: score.AnyQuestion, Value: func(ranks []int, _, _ int) float64 { return score.Is(len(ranks) > 0) },
		},
	}
}

// leadingFiles cuts an answer to the length that is the same for every arm.
func leadingFiles(r score.Rollout) []string {
	named := r.Steps[proto.StepAnswer].GetRetrieval().GetPaths()
	limit := max(needleFiles, len(r.Task.Truth.GetFiles()), int(r.Task.Truth.GetNeedle().GetMinFiles()))
	return named[:min(limit, len(named))]
}

func scoreNeedle(r score.Rollout) score.Scores {
	s, o, rule := scoreAnswer(r), r.Steps[proto.StepAnswer], r.Task.Truth.GetNeedle()
	if rule != nil && rule.Number != nil {
		right, all := numbersNear(o.GetAnswer(), *rule.Number, rule.Tolerance)
		s[score.PassAt1], s["precision"] = score.Is(right > 0), float64(right)/float64(max(all, 1))
		s[passAtLimit] = score.Is(right > 0 && all-right <= wrongNumbers)
		return s
	}
	named, truth := o.GetRetrieval().GetPaths(), r.Task.Truth.GetFiles()
	s[score.PassAt1], s["files"] = score.Is(passesNeedle(r, named)), float64(len(named))
	if len(truth) > 0 { // without one, any answer passes, and that decides nothing
		leading := leadingFiles(r)
		s[passAtLimit] = s[score.PassAt1] * score.Is(hasWanted(r, leading) && len(score.Compare(leading, truth).Hits) > 0)
		// To repeat the file that the question is about is no mistake.
		m := score.Compare(named, truth)
		m.Extras = slices.DeleteFunc(m.Extras, func(p string) bool {
			return proto.PathKey(p) == proto.PathKey(proto.CleanPath(r.Task.Subjects["file"]))
		})
		s["precision"], s["recall"] = m.Scores()["precision"], m.Scores()["recall"]
	}
	return s
}

// hasWanted reports whether enough of the files that the task's rule wants are among these.
func hasWanted(r score.Rollout, named []string) bool {
	wanted := r.Task.Truth.GetNeedle().GetWanted()
	found := len(score.Compare(named, wanted).Hits)
	switch r.Task.Labels[proto.LabelType] {
	case proto.NeedleCallChain, proto.NeedleImpact:
		return 2*found >= len(wanted)
	case proto.NeedleQuiz:
		return found > 0
	case proto.NeedleSymbol:
		return found == len(wanted)
	}
	return r.Task.Labels[proto.LabelType] == proto.NeedleDeadCode
}

func passesNeedle(r score.Rollout, named []string) bool {
	o, enough := r.Steps[proto.StepAnswer], true
	switch least := int(r.Task.Truth.GetNeedle().GetMinFiles()); r.Task.Labels[proto.LabelType] {
	case proto.NeedleCallChain, proto.NeedleImpact:
		enough = len(named) >= least
	case proto.NeedleDeadCode:
		enough = len(named) > 0 || !saysNone.MatchString(o.GetAnswer())
	case proto.NeedleSymbol:
		sources := slices.DeleteFunc(slices.Clone(named), func(p string) bool { return !proto.HasExtension(p, r.Task.Repo.GetExtensions()) })
		enough = len(sources) >= least
	}
	return enough && hasWanted(r, named) && !o.GetTimedOut()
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
			seen[n] = true
			if n >= want-tolerance && n <= want+tolerance {
				near++
			}
		}
	}
	return near, len(seen)
}
