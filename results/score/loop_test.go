package score_test

import (
	"math"
	"testing"

	"assay/proto"
	"assay/results/score"
	_ "assay/suites/all" // registers the suites
)

// Weighted by how likely each outcome of n rollouts is, the estimates must come to the true chances.
func TestPassAtKAndPassAllKAreUnbiased(t *testing.T) {
	const n, p = 5, 0.3
	scorer, _ := score.For(&proto.Suite{Suite: "loop", Rollouts: n})
	expected := score.Scores{}
	for outcome := range 1 << n {
		chance, rollouts := 1.0, make([]score.Scores, n)
		for i := range rollouts {
			passed := float64(outcome >> i & 1)
			rollouts[i], chance = score.Scores{"pass_at_1": passed}, chance*(passed*p+(1-passed)*(1-p))
		}
		for name, value := range scorer.Across(rollouts, n) {
			expected[name] += chance * value
		}
	}
	for name, want := range map[string]float64{"pass_at_2": 1 - 0.7*0.7, "pass_all_2": p * p, "pass_at_5": 1 - math.Pow(0.7, 5),
		"pass_all_3": p * p * p} {
		if math.Abs(expected[name]-want) > 1e-12 {
			t.Errorf("%s comes to %v, not %v", name, expected[name], want)
		}
	}
	if few := scorer.Across([]score.Scores{{"pass_at_1": 1}}, n); len(few) != 0 {
		t.Errorf("one scored rollout gave %v", few)
	}
}
