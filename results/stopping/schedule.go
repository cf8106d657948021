// Package stopping is the rule by which a suite stops early: a group-sequential test with Lan-DeMets spending of the
// O'Brien-Fleming type, and a non-binding bound for futility.
package stopping

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"assay/internal/term"
	"assay/proto"
	"assay/results/stats"
)

// MinUnits is how many units a look must see.
const MinUnits = 6

// The units that are shuffled, and that a look counts.
const (
	ByRepo = "repo"
	ByTask = "task"
)

var normal = distuv.UnitNormal

// Schedule fixes the looks at some tasks, which nothing but their names and the seed decide.
func Schedule(tasks []*proto.Task, seed uint64, comparisons int) *proto.Stopping {
	s, units := &proto.Stopping{Unit: ByRepo}, map[string][]string{}
	group := func(name func(*proto.Task) string) {
		clear(units)
		for _, t := range tasks {
			place := proto.Hash("look", strconv.FormatUint(seed, 10), name(t))
			units[place] = append(units[place], t.Id)
		}
	}
	group(func(t *proto.Task) string { return t.Repo.GetName() })
	if len(units) < stats.MinRepos {
		s.Unit = ByTask
		group((*proto.Task).GetId)
	}
	s.Units = int32(len(units))
	sizes := lookSizes(len(units))
	if len(sizes) < 2 {
		return s
	}
	order, seen := slices.Sorted(maps.Keys(units)), 0
	for i, alpha := range levels(sizes, stats.Alpha/float64(comparisons)) {
		look := &proto.Look{Units: int32(sizes[i]), Alpha: alpha}
		for ; seen < sizes[i]; seen++ {
			look.Tasks = append(look.Tasks, units[order[seen]]...)
		}
		s.Looks = append(s.Looks, look)
	}
	return s
}

// lookSizes returns half, three quarters and all of the units, rounded up, without the looks that would see too few.
func lookSizes(units int) []int {
	sizes := slices.Compact([]int{(units + 1) / 2, (3*units + 3) / 4, units})
	return slices.DeleteFunc(sizes, func(n int) bool { return n < MinUnits })
}

// point is a value of the score z·√t, with the chance that two equal arms come to it without an earlier verdict.
type point struct{ score, chance float64 }

// levels returns the p-value below which each look decides, so that by the fraction t of the units
// the chance of a false verdict is 4(1 − Φ(z/√t)), which is alpha at the end.
func levels(sizes []int, alpha float64) (alphas []float64) {
	const cells = 400
	undecided, before, spent := []point{{0, 1}}, 0.0, 0.0
	for _, size := range sizes {
		t := float64(size) / float64(sizes[len(sizes)-1])
		step := distuv.Normal{Sigma: math.Sqrt(t - before)}
		allowed := 4*normal.Survival(normal.Quantile(1-alpha/4)/math.Sqrt(t)) - spent
		low, bound := 0.0, 10.0
		for bound-low > 1e-9 {
			middle, crossing := (low+bound)/2, 0.0
			for _, p := range undecided {
				crossing += 2 * p.chance * step.Survival(middle-p.score)
			}
			if crossing > allowed {
				low = middle
			} else {
				bound = middle
			}
		}
		next, width := make([]point, cells), 2*bound/cells
		for i := range next {
			next[i].score = (float64(i)+0.5)*width - bound
			for _, p := range undecided {
				next[i].chance += p.chance * step.Prob(next[i].score-p.score) * width
			}
		}
		alphas = append(alphas, 2*normal.Survival(bound/math.Sqrt(t)))
		undecided, before, spent = next, t, spent+allowed
	}
	return alphas
}

// TooSmall says why a schedule has no looks.
func TooSmall(s *proto.Stopping) string {
	return fmt.Sprintf("with %s it is too small to stop early, which takes %d, so it runs in full",
		term.Count(int(s.Units), s.Unit), MinUnits+1)
}
