package stats

import (
	"math"
	"slices"
	"sort"
)

// MaxExact is how many tasks may differ for a sample to be small, and so to get the exact test.
const MaxExact = 20

// fewestFlips is the smallest number of units with which the exact test can reach [Alpha].
const fewestFlips = 6

// differing has the per-task differences that are not 0, if they are few.
type differing struct {
	count  int
	values [MaxExact]float64
}

func differingOf(tasks []Task) (d differing) {
	for _, t := range tasks {
		if math.Abs(t.Value) < noise {
			continue
		}
		if d.count < MaxExact {
			d.values[d.count] = t.Value
		}
		d.count++
	}
	return d
}

// signFlip is the exact two-sided paired test. Were the arms alike, each difference could as well have had the other sign,
// and p is the share of all those choices whose sum is as far from 0 as the real one.
func signFlip(values []float64) float64 {
	var sum, size float64
	for _, v := range values {
		sum, size = sum+v, size+math.Abs(v)
	}
	reach := math.Abs(sum) - 1e-9*size // sums that differ only by rounding are as far
	left, right := signedSums(values[:len(values)/2]), signedSums(values[len(values)/2:])
	slices.Sort(right)
	above := 0
	for _, partial := range left {
		above += len(right) - sort.SearchFloat64s(right, reach-partial)
	}
	return min(1, 2*float64(above)/float64(len(left)*len(right)))
}

// signedSums returns the values' sum under each choice of signs.
func signedSums(values []float64) []float64 {
	sums := make([]float64, 1, 1<<len(values))
	for _, v := range values {
		for i, sum := range sums {
			sums[i] = sum + v
			sums = append(sums, sum-v)
		}
	}
	return sums
}

// unanimous is what [signFlip] gives for n differences of one sign.
func unanimous(n int) float64 { return math.Ldexp(1, 1-n) }

// CanDecide reports whether so many tasks would decide one of some comparisons, if they all differed the same way.
func CanDecide(tasks, comparisons int) bool { return unanimous(tasks) < Alpha/float64(comparisons) }
