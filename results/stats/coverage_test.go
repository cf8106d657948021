package stats

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"assay/internal/testenv"
)

// The simulated world. A rollout succeeds if a normal variable, made of the parts below and a
// standard one of its own, is above 0. The true means then follow from the variances alone.
const (
	repoSpread, taskSpread = 0.5, 1.0
	// The second arm gains more in some repositories and tasks than in others.
	gain, gainRepoSpread, gainTaskSpread = 0.3, 0.2, 0.3
	samples                              = 4000
)

func trueMean(level, variance float64) float64 {
	return math.Erfc(-level/math.Sqrt(2*(1+repoSpread*repoSpread+taskSpread*taskSpread+variance))) / 2
}

// simulate draws 2 to 5 tasks a repository. A task's value is the share of some draws that succeed.
func simulate(random *rand.Rand, repos int, level float64, draws func() int) (base, differences []Task) {
	for r := range repos {
		repo, repoGain := level+repoSpread*random.NormFloat64(), gain+gainRepoSpread*random.NormFloat64()
		for range 2 + random.IntN(4) {
			task, n := repo+taskSpread*random.NormFloat64(), draws()
			share := func(level float64) float64 {
				hits := 0.0
				for range n {
					if level+random.NormFloat64() > 0 {
						hits++
					}
				}
				return hits / float64(n)
			}
			first, second := share(task), share(task+repoGain+gainTaskSpread*random.NormFloat64())
			base, differences = append(base, Task{strconv.Itoa(r), first, n}),
				append(differences, Task{Repo: strconv.Itoa(r), Value: second - first})
		}
	}
	return base, differences
}

// With -v this prints the table of docs/statistics.md.
func TestIntervalsCoverTheTruth(t *testing.T) {
	testenv.Slow(t)
	random := rand.New(rand.NewPCG(1, 2))
	rollouts, files := func() int { return 2 }, func() int { return 1 + random.IntN(8) }
	for _, world := range []struct {
		name     string
		level    float64
		draws    func() int
		estimate func([]Task) Estimate
	}{{"rate", 0.3, rollouts, Rate}, {"rate", 1.6, rollouts, Rate}, {"share", -0.5, files, Share}, {"share", 1, files, Share}} {
		truth := trueMean(world.level, 0)
		gap := trueMean(world.level+gain, gainRepoSpread*gainRepoSpread+gainTaskSpread*gainTaskSpread) - truth
		for _, repos := range []int{5, 15, 24} {
			var own, paired float64
			for range samples {
				base, differences := simulate(random, repos, world.level, world.draws)
				if e := world.estimate(base); e.Low <= truth && truth <= e.High {
					own++
				}
				if e := ShareDifference(differences); e.Low <= gap && gap <= e.High {
					paired++
				}
			}
			own, paired = 100*own/samples, 100*paired/samples
			t.Logf("%s of %.0f%%, %d repos: %.1f%%, its difference %.1f%%", world.name, 100*truth, repos, own, paired)
			if min(own, paired) < 93 {
				t.Error("that is below 93%")
			}
		}
	}
}
