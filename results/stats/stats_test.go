package stats

import (
	"fmt"
	"slices"
	"testing"
)

// repos makes tasks of two rollouts from each repository's values.
func repos(values ...[]float64) (tasks []Task) {
	for i, repo := range values {
		for _, value := range repo {
			tasks = append(tasks, Task{fmt.Sprint(i), value, 2})
		}
	}
	return tasks
}

// The expected figures were computed apart from this package, with t from a table.
func TestEstimates(t *testing.T) {
	type v = []float64
	uneven := repos(v{1, .5, 1}, v{0, .5}, v{.5}, v{1, 1}, v{0, .5})
	all := func(x float64) []Task { return repos(v{x}, v{x}, v{x}, v{x}, v{x}) }
	for name, c := range map[string]struct {
		got  Estimate
		want string
	}{
		"clustered":                 {symmetric(uneven, nil), "0.6000 0.1407 1.0593 df 4"},
		"an amount is stretched":    {Amount(uneven), "0.6000 0.1407 2.1138 df 4"},
		"away from 0":               {AmountDifference(repos(v{-10, -20}, v{-30})), "-20.0000 -119.3655 4.8414 df 2"},
		"a share ends at 1":         {Share(uneven), "0.6000 0.1407 1.0000 df 4"},
		"Wilson at effective size":  {Rate(uneven), "0.6000 0.2149 0.8915 df 4"},
		"size at most the rollouts": {Rate(repos(v{.5}, v{.5}, v{.5}, v{.6}, v{.4})), "0.5000 0.1701 0.8299 df 4"},
		"few repos, by task":        {AmountDifference(repos(v{10, 20}, v{30})), "20.0000 -4.8414 119.3655 df 2"},
		"an amount ends at 0":       {Amount(repos(v{10, 20}, v{30})), "20.0000 0.0000 119.3655 df 2"},
		"all pass":                  {Rate(all(1)), "1.0000 0.3934 1.0000 df 4"},
		"all fail":                  {Rate(all(0)), "0.0000 0.0000 0.6066 df 4"},
		"equal shares":              {Share(all(.5)), "0.5000 0.1106 0.8894 df 4"},
		"no difference anywhere":    {ShareDifference(all(0)), "0.0000 -0.6066 0.6066 df 4"},
		"equal amounts":             {Amount(all(0.1)), "0.1000 NaN NaN df 4"},
		"repos agree, tasks do not": {Amount(repos(v{0, 2}, v{0, 2}, v{0, 2}, v{0, 2}, v{0, 2})), "1.0000 0.0745 4.4950 df 4"},
		"one task":                  {Share(repos(v{1})), "1.0000 NaN NaN df 0"},
		"one task's difference":     {ShareDifference(repos(v{-1})), "-1.0000 NaN NaN df 0"},
		"one task's rate":           {Rate(repos(v{.5})), "0.5000 NaN NaN df 0"},
	} {
		if got := fmt.Sprintf("%.4f %.4f %.4f df %d", c.got.Value, c.got.Low, c.got.High, c.got.DF); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestQuantile(t *testing.T) {
	for p, want := range map[float64]float64{0: 1, 0.5: 2.5, 0.75: 4.25, 1: 8} {
		if got := Quantile([]float64{8, 1, 3, 2}, p); got != want {
			t.Errorf("at %v: %v, want %v", p, got, want)
		}
	}
}

func TestEveryIntervalCanBeHadAtAnotherLevel(t *testing.T) {
	varied, same := spread(6, .4, .5, .6, .5, .45, .55), spread(6, .5, .5, .5, .5, .5, .5)
	for i, e := range []Estimate{
		Amount(varied), Share(varied), Share(same), Rate(same), Ratio(varied), AmountDifference(varied),
		ShareDifference(varied), ShareDifference(same), PartialShareDifference(varied, 9),
	} {
		if wide := e.At(0.01); !(wide.Low < e.Low && e.High < wide.High) || wide.At(Alpha) != e {
			t.Errorf("%d: %v to %v at 95%%, %v to %v at 99%%", i, e.Low, e.High, wide.Low, wide.High)
		}
	}
	if e := AmountDifference(spread(1, 10, 20, 30)).At(0.01); fmt.Sprintf("%.1f", e.Low) != "-37.3" { // t is 9.925
		t.Errorf("from %v", e.Low)
	}
}

func TestOnlyVeryUnequalReposLoseDegreesOfFreedom(t *testing.T) {
	for want, sizes := range map[float64][]int{4: {2, 2, 2, 2, 5}, 2.6: {20, 5, 5, 5, 5}, 6.9: corpora[3]} {
		var tasks []Task
		for r, size := range sizes {
			tasks = append(tasks, slices.Repeat([]Task{{fmt.Sprint(r), float64(r % 2), 1}}, size)...)
		}
		if got := ShareDifference(tasks).freedom(); got != want {
			t.Errorf("%v: %v, want %v", sizes, got, want)
		}
	}
}
