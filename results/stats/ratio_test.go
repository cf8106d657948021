package stats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"assay/results/stats"
)

// Repositories differ in cost and in how hard they are, and the true cost of a pass is 1 / 0.5.
func TestARatioIntervalCoversTheTruth(t *testing.T) {
	const trials = 2000
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		var costs, passes []stats.Task
		for repo := range 12 {
			name, price, chance := fmt.Sprint(repo), 0.5+random.Float64(), 0.2+0.6*random.Float64()
			for range 4 {
				costs = append(costs, stats.Task{Repo: name, Value: price * random.ExpFloat64()})
				passes = append(passes, stats.Task{Repo: name, Value: math.Floor(chance + random.Float64())})
			}
		}
		if e := stats.Ratio(stats.Linearize(costs, passes)); e.Low <= 2 && 2 <= e.High {
			covered++
		}
	}
	if share := float64(covered) / trials; share < 0.93 || share > 0.985 {
		t.Errorf("covered %.3f", share)
	}
	if tasks := stats.Linearize([]stats.Task{{Value: 1}}, []stats.Task{{}}); tasks != nil {
		t.Errorf("with no pass: %v", tasks)
	}
}
