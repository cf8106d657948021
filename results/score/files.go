package score

import (
	"math"
	"slices"

	"assay/proto"
)

// NDCGAt10 names the metric that [NDCG] computes.
const NDCGAt10 = "ndcg_at_10"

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
		seen[key] = true
		if wanted[key] {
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

// HitsWithin counts the hits among the answer's first k files.
func (m Match) HitsWithin(k int) int {
	hits, _ := slices.BinarySearch(m.ranks, k+1)
	return hits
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
	recallAt := func(k int) float64 { return float64(m.HitsWithin(k)) / truth }
	s["recall_at_1"], s["recall_at_5"], s["recall_at_10"], s["recall_at_20"] = recallAt(1), recallAt(5), recallAt(10), recallAt(20)
	s[NDCGAt10] = NDCG(m.ranks, len(m.Hits)+len(m.Misses))
	return s
}

// NDCG is nDCG@10 of hits at these ranks, against a truth that is not empty.
func NDCG(ranks []int, truth int) float64 {
	var gain, ideal float64
	for _, rank := range ranks {
		gain += Is(rank <= proto.RankDepth) / math.Log2(float64(rank+1))
	}
	for rank := 1; rank <= min(proto.RankDepth, truth); rank++ {
		ideal += 1 / math.Log2(float64(rank+1))
	}
	return gain / ideal
}
