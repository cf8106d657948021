package retrieval

import (
	"slices"

	"assay/corpus"
	"assay/proto"
	"assay/results/score"
)

func filesScorer(headline ...string) score.Scorer {
	return score.Scorer{
		Headline: append(headline, score.CostUSD, score.ModelTokens, score.ToolUseRate), Score: scoreRetrieval, Derive: lowSignalF1,
		Metrics: append(metrics(
			"recall", "precision", "f1", "mrr", score.NDCGAt10, "recall_at_1", "recall_at_5", "recall_at_10", "recall_at_20",
			"files", "tokens", "file_tokens", "claimed_tokens", "latency_ms", "index_ms", "startup_ms", "timeout_rate",
			"refusal_rate", "false_rejection_rate", "precision_answered", "precision_confident",
			"low_signal_recall", "low_signal_precision", "low_signal_f1", score.ModelTokens,
		), score.DrivenMetrics...),
	}
}

// answer returns the files that a rollout named, the likeliest first.
func answer(r score.Rollout) []string { return r.Steps[proto.StepRetrieve].GetRetrieval().GetPaths() }

func scoreRetrieval(r score.Rollout) score.Scores {
	outcome := r.Steps[proto.StepRetrieve]
	found := outcome.GetRetrieval()
	s := score.Compare(found.GetPaths(), r.Task.Truth.GetFiles()).Scores()
	s.AddTimes(outcome)
	s["tokens"], s["file_tokens"] = float64(found.GetTokens()), float64(found.GetFileTokens())
	if found != nil && found.ClaimedTokens != nil {
		s["claimed_tokens"] = float64(*found.ClaimedTokens)
	}
	if !outcome.GetTimedOut() {
		scoreRefusal(s, found, r.Task.Labels["bucket"] == corpus.NoSignal)
	}
	s.AddDriven(r, score.ModelTokens, "latency_ms")
	return s
}

// scoreRefusal judges when a tool declines. One that states no grade can only decline by an empty answer.
func scoreRefusal(s score.Scores, found *proto.Retrieval, noSignal bool) {
	empty := len(found.GetPaths()) == 0
	refused, calledNoise := empty, empty
	if found.GetGrade() != "" {
		refused, calledNoise = found.Grade == "insufficient", found.LowSignal
	}
	s["refusal_rate"] = score.Is(refused)
	if noSignal {
		s["low_signal_recall"] = score.Is(calledNoise)
	} else {
		s["false_rejection_rate"] = score.Is(refused)
	}
	if calledNoise {
		s["low_signal_precision"] = score.Is(noSignal)
	}
	if !refused {
		s["precision_answered"] = s["precision"]
	}
	if found.GetGrade() == "confident" {
		s["precision_confident"] = s["precision"]
	}
}

// lowSignalF1 is left out where no title says nothing, since there is then nothing to detect.
func lowSignalF1(means score.Scores) score.Scores {
	recall, defined := means["low_signal_recall"]
	if !defined {
		return nil
	}
	precision := means["low_signal_precision"]
	if recall == 0 {
		return score.Scores{"low_signal_f1": 0}
	}
	return score.Scores{"low_signal_f1": 2 * precision * recall / (precision + recall)}
}

// imported decides by f1, since of the figures that another harness records for a list, only that does not reward its length.
func imported(*proto.Suite) score.Scorer {
	s := filesScorer("f1", "recall", "precision", "tokens", "file_tokens", "latency_ms")
	s.Always = "recall"
	return s
}

const ndcgAtLimit = "ndcg_at_limit"

// ranked makes a scorer of ranked files decide by their first ten, so that a longer list gains nothing.
// Where the suite's settings cut the built-in arms shorter than that, it decides with every arm cut as they are.
func ranked(suite *proto.Suite, s score.Scorer) score.Scorer {
	depth, budget := proto.RankDepth, int64(suite.GetSettings().GetTokenBudget())
	if n := int(suite.GetSettings().GetCandidates()); n > 0 {
		depth = min(depth, n)
	}
	cut := func(r score.Rollout) []string {
		found := r.Steps[proto.StepRetrieve].GetRetrieval()
		n := min(depth, len(found.GetPaths()))
		if sizes := found.GetLeadingTokens(); budget > 0 && len(sizes) > 0 {
			n = min(n, proto.Admitted(sizes, budget))
		}
		return found.GetPaths()[:n]
	}
	s.Always = s.Headline[0]
	s.Headline = slices.Insert(s.Headline, 0, score.NDCGAt10)
	s.Control = &score.Control{
		Files: cut, Why: score.AnyQuestion, Value: func(ranks []int, _, truth int) float64 { return score.NDCG(ranks, truth) },
	}
	if depth == proto.RankDepth && budget == 0 {
		return s
	}
	s.Headline, s.Metrics = slices.Insert(s.Headline, 0, ndcgAtLimit), append(metrics(ndcgAtLimit), s.Metrics...)
	uncut := s.Score
	s.Score = func(r score.Rollout) score.Scores {
		scores := uncut(r)
		if value, ok := score.Compare(cut(r), r.Task.Truth.GetFiles()).Scores()[score.NDCGAt10]; ok {
			scores[ndcgAtLimit] = value
		}
		return scores
	}
	return s
}
