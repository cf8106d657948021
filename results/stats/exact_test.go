package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/internal/testenv"
)

// spread deals values out to some repositories in turn.
func spread(repos int, values ...float64) (tasks []Task) {
	for i, value := range values {
		tasks = append(tasks, Task{Repo: fmt.Sprint(i % repos), Value: value})
	}
	return tasks
}

func TestSmallSamplesGetTheExactTest(t *testing.T) {
	wins := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	for name, c := range map[string]struct {
		tasks []Task
		want  float64
	}{
		"six of six in one repo":     {spread(1, wins(6)...), 2.0 / 64},
		"six of six in three repos":  {spread(3, wins(6)...), 2.0 / 64},
		"six of six in five repos":   {spread(5, wins(6)...), 2.0 / 64},
		"six of six in six repos":    {spread(6, wins(6)...), 2.0 / 64},
		"five of five":               {spread(5, wins(5)...), 2.0 / 32},
		"two that agree closely":     {spread(1, 0.5, 0.501), 2.0 / 4},
		"ties are no evidence":       {spread(10, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0), 2.0 / 16},
		"eight wins and a loss":      {spread(2, append(wins(8), -1)...), 2 * 10.0 / 512},
		"sums that differ by little": {spread(1, 0.1, 0.2, -0.3, 0.4), 10.0 / 16},
		"no difference":              {spread(1, 0, 0, 0), 1},
	} {
		if p, ok := ShareDifference(c.tasks).P(); !ok || math.Abs(p-c.want) > 1e-12 {
			t.Errorf("%s: p is %v, want %v", name, p, c.want)
		}
	}
	oneRepo := slices.Concat(spread(1, wins(10)...), spread(6, make([]float64, 30)...))
	if p, _ := ShareDifference(oneRepo).P(); p < Alpha {
		t.Errorf("ten wins in one repo of six have p = %v", p)
	}
	if tasks, _ := ShareDifference(spread(1, wins(5)...)).Needed(1); tasks != 1 {
		t.Errorf("five of five need %d more tasks", tasks)
	}
}

func TestIdenticalTasksAddNoUncertainty(t *testing.T) {
	if e := PartialShareDifference(spread(1, 0), 25); e.Value != 0 || e.Low != -0.04 || e.High != 0.04 || e.N != 25 {
		t.Errorf("one task of 25: %+v", e)
	}
	anew := spread(5, 0.1, 0.3, 0.2, 0.2, 0.4)
	e, own := PartialShareDifference(anew, 10), ShareDifference(anew)
	if e.Value != own.Value/2 || e.Low != own.Low/2 || e.High != own.High/2 {
		t.Errorf("five tasks of ten: %+v", e)
	}
}

// With -v this prints the table of docs/statistics.md. The second arm gains in some repositories and tasks what it loses in others.
func TestFalseVerdictsAreRare(t *testing.T) {
	testenv.Slow(t)
	random := rand.New(rand.NewPCG(3, 4))
	for _, draws := range []int{1, 2, 8} {
		for _, size := range [][2]int{{1, 6}, {3, 4}, {5, 1}, {5, 4}, {6, 2}, {10, 6}, {24, 3}} {
			repos, decided := size[0], 0.0
			for range samples {
				if p, _ := ShareDifference(alike(random, repos, size[1], draws)).P(); p < Alpha {
					decided++
				}
			}
			t.Logf("%d draws, %d repos of %d tasks: %.1f%%", draws, repos, size[1], 100*decided/samples)
			if decided/samples > 0.06 {
				t.Error("that is above 6%")
			}
		}
	}
}

// alike draws the per-task differences of two arms that are equally good. Under five repositories a verdict speaks
// for those alone, so the arms are then equally good in each.
func alike(random *rand.Rand, repos, tasks, draws int) (differences []Task) {
	for r := range repos {
		repo, repoGain := repoSpread*random.NormFloat64(), 0.0
		if repos >= MinRepos {
			repoGain = repoSpread * random.NormFloat64()
		}
		for range tasks {
			level, gain, hits := repo+taskSpread*random.NormFloat64(), repoGain+gainTaskSpread*random.NormFloat64(), 0.0
			for range draws {
				if level+gain+random.NormFloat64() > 0 {
					hits++
				}
				if level-gain+random.NormFloat64() > 0 {
					hits--
				}
			}
			differences = append(differences, Task{Repo: fmt.Sprint(r), Value: hits / float64(draws)})
		}
	}
	return differences
}
