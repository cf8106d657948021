package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"assay/internal/testenv"
)

// corpora are the numbers of tasks in each repository. The fourth is builtin:verified.
var corpora = [][]int{
	{9}, {40}, {4, 4, 4, 4, 4}, {4, 8, 17, 7, 15, 3, 6, 19, 13, 18}, slices.Repeat([]int{3}, 24),
	{20, 5, 5, 5, 5}, append([]int{46}, slices.Repeat([]int{2}, 23)...),
}

// world is how amounts are drawn: log-normal over tasks, with a mean of 1 unless a rollout is cut off at the limit.
type world struct {
	sigma, ratio, limit float64
	rollouts            int
}

// drawn has two arms' values for each task. The second arm costs ratio times as much, and passes more often.
type drawn struct {
	cost, pass, share, found [2][]Task
	planted                  []Task
}

// draw lets repositories differ only where they are enough to cluster by, since an interval otherwise speaks for its own alone.
func (w world) draw(random *rand.Rand, sizes []int) (d drawn) {
	factor := func(sigma float64) float64 { return math.Exp(sigma*random.NormFloat64() - sigma*sigma/2) }
	differ := float64(min(1, len(sizes)/MinRepos))
	for r, size := range sizes {
		repo, price, saving := strconv.Itoa(r), factor(0.4*differ), w.ratio*factor(0.1*differ)
		repoLevel, repoGain := differ*repoSpread*random.NormFloat64(), gain+differ*gainRepoSpread*random.NormFloat64()
		for range size {
			cost, level, things := price*factor(w.sigma), repoLevel+taskSpread*random.NormFloat64(), int(math.Ceil(3*factor(w.sigma)))
			d.planted = append(d.planted, Task{repo, float64(things), 1})
			for arm := range 2 {
				hits := func(n int) (hits float64) {
					for range n {
						if level+random.NormFloat64() > 0 {
							hits++
						}
					}
					return hits
				}
				spent, n, found := 0.0, float64(w.rollouts), hits(things)
				for range w.rollouts {
					spent += min(w.limit, cost*factor(0.35))
				}
				d.cost[arm] = append(d.cost[arm], Task{repo, spent / n, w.rollouts})
				d.pass[arm] = append(d.pass[arm], Task{repo, hits(w.rollouts) / n, w.rollouts})
				d.share[arm] = append(d.share[arm], Task{repo, found / float64(things), 1})
				d.found[arm] = append(d.found[arm], Task{repo, found, 1})
				cost, level = cost*saving*factor(0.15), level+repoGain+gainTaskSpread*random.NormFloat64()
			}
		}
	}
	return d
}

var kinds = []string{
	"rate", "its difference", "share", "its difference", "pooled share", "its difference", "amount", "its difference", "ratio",
	"cost per solved", "its difference",
}

// estimates are those of the kinds, as a scorecard computes them, or none if an arm solves nothing.
func (d drawn) estimates() []Estimate {
	each := [2][]Task{Linearize(d.cost[0], d.pass[0]), Linearize(d.cost[1], d.pass[1])}
	pooled := [2][]Task{Linearize(d.found[0], d.planted), Linearize(d.found[1], d.planted)}
	if each[0] == nil || each[1] == nil {
		return nil
	}
	minus := func(arms [2][]Task) []Task { return Minus(arms[1], arms[0], 1) }
	return []Estimate{
		Rate(d.pass[0]), ShareDifference(minus(d.pass)), Share(d.share[0]), ShareDifference(minus(d.share)),
		Pooled(pooled[0]), PooledDifference(pooled[1], pooled[0]), Amount(d.cost[0]), AmountDifference(minus(d.cost)),
		RatioOf(d.cost[1], d.cost[0]), Ratio(each[0]), AmountDifference(minus(each)),
	}
}

// truths are the values of the kinds over all the repositories that there could be.
func (w world) truths(clustered bool) []float64 {
	levels, gains, logs, savings := 1+taskSpread*taskSpread, gainTaskSpread*gainTaskSpread, w.sigma*w.sigma+0.35*0.35, 0.15*0.15
	if clustered {
		levels, gains, logs, savings = levels+repoSpread*repoSpread, gains+gainRepoSpread*gainRepoSpread, logs+0.4*0.4, savings+0.1*0.1
	}
	below := func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
	limited := func(mean, variance float64) float64 {
		z := (math.Log(w.limit/mean) + variance/2) / math.Sqrt(variance)
		return mean*below(z-math.Sqrt(variance)) + w.limit*below(-z)
	}
	gap, base, other := below(gain/math.Sqrt(levels+gains))-0.5, limited(1, logs), limited(w.ratio, logs+savings)
	return []float64{0.5, gap, 0.5, gap, 0.5, gap, base, other - base, other / base, base / 0.5, other/(0.5+gap) - base/0.5}
}

// With -v this prints the table of docs/statistics.md: the least coverage among the worlds.
func TestIntervalsCoverSkewedAmountsAndUnequalRepos(t *testing.T) {
	testenv.Slow(t)
	const samples = 2000
	random, rows := rand.New(rand.NewPCG(5, 6)), make([]string, len(kinds))
	for _, sizes := range corpora {
		least := slices.Repeat([]float64{100}, len(kinds))
		for _, w := range []world{{0.5, 0.8, 1e9, 3}, {1.2, 0.8, 3, 2}, {1.2, 0.5, 1e9, 1}} {
			truths, shown, covered := w.truths(len(sizes) >= MinRepos), make([]float64, len(kinds)), make([]float64, len(kinds))
			for range samples {
				for i, e := range w.draw(random, sizes).estimates() {
					if e.Low <= truths[i] && truths[i] <= e.High {
						covered[i]++
					}
					if !math.IsNaN(e.Low) {
						shown[i]++
					}
				}
			}
			for i := range kinds {
				least[i] = min(least[i], 100*covered[i]/shown[i])
			}
		}
		for i, share := range least {
			rows[i] += fmt.Sprintf(" %.1f%% |", share)
			if share < 93 {
				t.Errorf("%s (%d) on %v: %.1f%% is below 93%%", kinds[i], i, sizes, share)
			}
		}
	}
	for i, row := range rows {
		t.Logf("| %s |%s", kinds[i], row)
	}
}

// The arm truly loses 5 points, which is the margin. It loses whole tasks or single rollouts, and wins some back or none.
func TestFalseClaimsOfNoFewerAreRare(t *testing.T) {
	testenv.Slow(t)
	random := rand.New(rand.NewPCG(7, 8))
	for _, c := range []struct{ step, wins float64 }{{1, 0}, {1, 0.02}, {1, 0.1}, {1.0 / 3, 0.02}} {
		row := ""
		for _, sizes := range [][]int{{2}, {20}, {80}, {150}, corpora[3], corpora[4], corpora[6], slices.Repeat([]int{8}, 24)} {
			claims := 0.0
			for range samples {
				var tasks []Task
				for r, size := range sizes {
					repo, loss := strconv.Itoa(r), 0.05/c.step
					if len(sizes) >= MinRepos {
						loss *= 2 * random.Float64()
					}
					for range size {
						task := Task{Repo: repo}
						if x := random.Float64(); x < c.wins {
							task.Value = c.step
						} else if x < 2*c.wins+loss {
							task.Value = -c.step
						}
						tasks = append(tasks, task)
					}
				}
				if Least(tasks, Alpha) > -0.05 {
					claims++
				}
			}
			row += fmt.Sprintf(" %.1f%% |", 100*claims/samples)
			if claims/samples > 0.05 {
				t.Errorf("%+v on %v: above 5%%", c, sizes)
			}
		}
		t.Logf("%+v |%s", c, row)
	}
}
