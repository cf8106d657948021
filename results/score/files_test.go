package score

import (
	"math"
	"strings"
	"testing"
)

func TestSetAndRankScores(t *testing.T) {
	for _, c := range []struct {
		answer, truth string
		want          Scores
	}{
		// Hits at 2, 6 and 11 of 12: (1/log2 3 + 1/log2 7) / (1 + 1/log2 3 + 1/2 + 1/log2 5).
		{"1 1 A 3 4 5 b 7 8 9 10 c a 12", "a b c d", Scores{
			"recall": .75, "precision": .25, "f1": .375, "mrr": .5, "ndcg_at_10": .38536, "files": 12,
			"recall_at_1": 0, "recall_at_5": .25, "recall_at_10": .5, "recall_at_20": .75,
		}},
		{"a b c d e f g h i j", "a b c d e f g h i j k l", Scores{"ndcg_at_10": 1, "recall_at_10": 10.0 / 12}},
		{"", "a", Scores{"recall": 0, "precision": 0, "f1": 0, "mrr": 0, "ndcg_at_10": 0}},
		{"cafe\u0301", "Café café", Scores{"recall": 1, "precision": 1}},
		{"a", "", Scores{"recall": math.NaN()}},
	} {
		wantScores(t, c.answer, Compare(strings.Fields(c.answer), strings.Fields(c.truth)).Scores(), c.want)
	}
}

// wantScores compares some scores. NaN stands for one that must be left out.
func wantScores(t *testing.T, name string, got, want Scores) {
	t.Helper()
	for metric, value := range want {
		if have, ok := got[metric]; ok == math.IsNaN(value) || math.Abs(have-value) > 1e-4 {
			t.Errorf("%s: %s is %v (present: %t), want %v", name, metric, have, ok, value)
		}
	}
}
