package score

import (
	"assay/corpus"
	"assay/proto"
)

func retrieval(headline ...string) Scorer {
	return Scorer{
		Headline: append(headline, costUSD, modelTokens, toolUseRate), Score: scoreRetrieval, Derive: lowSignalF1,
		Metrics: append([]Metric{
			{"recall", Share, Higher}, {"precision", Share, Higher}, {"f1", Share, Higher},
			{"mrr", Share, Higher}, {ndcgAt10, Share, Higher},
			{"recall_at_1", Share, Higher}, {"recall_at_5", Share, Higher}, {"recall_at_10", Share, Higher}, {"recall_at_20", Share, Higher},
			{"files", Amount, Neutral}, {"tokens", Amount, Lower}, {"file_tokens", Amount, Lower}, {"claimed_tokens", Amount, Lower},
			{"latency_ms", Amount, Lower}, {"index_ms", Amount, Lower}, {"timeout_rate", Rate, Lower},
			{"refusal_rate", Rate, Neutral}, {"false_rejection_rate", Rate, Lower},
			{"precision_answered", Share, Higher}, {"precision_confident", Share, Higher},
			{"low_signal_recall", Rate, Higher}, {"low_signal_precision", Rate, Higher}, {"low_signal_f1", Share, Higher},
			{modelTokens, Amount, Lower},
		}, drivenMetrics...),
	}
}

// Match is an answer set against the truth.
type Match struct {
	Hits   []string `json:"hits"`
	Misses []string `json:"misses"`
	Extras []string `json:"extras"`
	// ranks are the hits' places in the answer, from 1.
	ranks []int
}

// Compare matches a ranked answer with the truth, ignoring case and repeats.
func Compare(answer, truth []string) Match {
	m := Match{Hits: []string{}, Misses: []string{}, Extras: []string{}}
	wanted, seen := map[string]bool{}, map[string]bool{}
	for _, p := range truth {
		wanted[proto.PathKey(p)] = true
	}
	for _, p := range answer {
		key := proto.PathKey(p)
		if seen[key] {
			continue
		}
		if seen[key] = true; wanted[key] {
			m.Hits, m.ranks = append(m.Hits, p), append(m.ranks, len(seen))
		} else {
			m.Extras = append(m.Extras, p)
		}
	}
	for _, p := range truth {
		if key := proto.PathKey(p); !seen[key] {
			m.Misses, seen[key] = append(m.Misses, p), true
		}
	}
	return m
}

// Scores returns the set and rank metrics. Precision is 0 for an empty answer. With an empty truth
// there is nothing to measure, and it returns none.
func (m Match) Scores() Scores {
	hits, truth, answer := float64(len(m.Hits)), float64(len(m.Hits)+len(m.Misses)), float64(len(m.Hits)+len(m.Extras))
	if truth == 0 {
		return Scores{}
	}
	s := make(Scores, 24) // with room for what the suites add
	s["recall"], s["precision"], s["f1"], s["files"], s["mrr"] = hits/truth, hits/max(answer, 1), 2*hits/(truth+answer), answer, 0
	if len(m.ranks) > 0 {
		s["mrr"] = 1 / float64(m.ranks[0])
	}
	for k, name := range recallAt {
		within := 0
		for within < len(m.ranks) && m.ranks[within] <= k {
			within++
		}
		s[name] = float64(within) / truth
	}
	s[ndcgAt10] = ndcg(m.ranks, len(m.Hits)+len(m.Misses))
	return s
}

var recallAt = map[int]string{1: "recall_at_1", 5: "recall_at_5", 10: "recall_at_10", 20: "recall_at_20"}

func scoreRetrieval(r Rollout) Scores {
	outcome := r.Steps[proto.StepRetrieve]
	found := outcome.GetRetrieval()
	s := Compare(found.GetPaths(), r.Task.Truth.GetFiles()).Scores()
	s["tokens"], s["file_tokens"], s["timeout_rate"] = float64(found.GetTokens()), float64(found.GetFileTokens()), is(outcome.GetTimedOut())
	if outcome.GetLatencyMs() > 0 || !outcome.GetTimedOut() { // an index that timed out was never asked
		s["latency_ms"] = outcome.GetLatencyMs()
	}
	if found != nil && found.ClaimedTokens != nil {
		s["claimed_tokens"] = float64(*found.ClaimedTokens)
	}
	if found != nil && found.IndexMs != nil {
		s["index_ms"] = *found.IndexMs
	}
	if !outcome.GetTimedOut() {
		scoreRefusal(s, found, r.Task.Labels["bucket"] == corpus.NoSignal)
	}
	scoreDriven(s, r, modelTokens, "latency_ms")
	return s
}

// scoreRefusal judges when a tool declines. One that states no grade can only decline by an empty answer.
func scoreRefusal(s Scores, found *proto.Retrieval, noSignal bool) {
	empty := len(found.GetPaths()) == 0
	refused, calledNoise := empty, empty
	if found.GetGrade() != "" {
		refused, calledNoise = found.Grade == "insufficient", found.LowSignal
	}
	s["refusal_rate"] = is(refused)
	if noSignal {
		s["low_signal_recall"] = is(calledNoise)
	} else {
		s["false_rejection_rate"] = is(refused)
	}
	if calledNoise {
		s["low_signal_precision"] = is(noSignal)
	}
	if !refused {
		s["precision_answered"] = s["precision"]
	}
	if found.GetGrade() == "confident" {
		s["precision_confident"] = s["precision"]
	}
}

// lowSignalF1 is left out where no title says nothing, since there is then nothing to detect.
func lowSignalF1(means Scores) Scores {
	recall, defined := means["low_signal_recall"]
	if !defined {
		return nil
	}
	precision := means["low_signal_precision"]
	if recall == 0 {
		return Scores{"low_signal_f1": 0}
	}
	return Scores{"low_signal_f1": 2 * precision * recall / (precision + recall)}
}
