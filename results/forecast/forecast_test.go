package forecast

import (
	"math"
	"math/rand/v2"
	"sort"
	"strconv"
	"strings"
	"testing"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// The simulated world is no copy of the formula. A rollout passes if a normal variable, made of these parts and a standard one of
// its own, is above 0. That gives about the assumed spreads of the pass rates.
const repoLevel, taskLevel, repoGain, taskGain = 0.5, 1.0, 0.2, 0.3

// draw returns a run in which the arm truly passes so much more often than the baseline's half.
func draw(random *rand.Rand, d design, gain float64) (p pilot) {
	lift := math.Erfinv(2*gain) * math.Sqrt(2*(1+repoLevel*repoLevel+taskLevel*taskLevel+repoGain*repoGain+taskGain*taskGain))
	r := float64(d.rollouts)
	task := func(repo int, level float64) stats.Task {
		passes := 0.0
		for range d.rollouts {
			passes += score.Is(level+random.NormFloat64() > 0)
		}
		p.within += passes * (r - passes) / (r * max(1, r-1)) / float64(d.tasks)
		return stats.Task{Repo: strconv.Itoa(repo), Value: passes / r, Rollouts: d.rollouts}
	}
	for repo := range d.repos {
		level, more := repoLevel*random.NormFloat64(), lift+repoGain*random.NormFloat64()
		if d.repos < stats.MinRepos { // the verdict is about these very repositories
			level, more = 0, lift
		}
		for n := repo; n < d.tasks; n += d.repos {
			own := level + taskLevel*random.NormFloat64()
			p.base, p.own = append(p.base, task(repo, own)), append(p.own, task(repo, own+more+taskGain*random.NormFloat64()))
		}
	}
	return p
}

func even(tasks, repos, rollouts int) design {
	return design{tasks: tasks, repos: repos, rollouts: rollouts, comparisons: 1, concentration: 1 / float64(repos)}
}

func power(d design, gain float64) (share float64) {
	const runs = 1000
	random := rand.New(rand.NewPCG(1, 2))
	for range runs {
		run := draw(random, d, gain)
		p, ok := stats.ShareDifference(stats.Minus(run.own, run.base, 1)).P()
		share += score.Is(ok && p < stats.Alpha) / runs
	}
	return share
}

// With -v this prints the figures of docs/statistics.md.
func TestTheAssumedDifferenceIsDecidedFourTimesInFive(t *testing.T) {
	testenv.Slow(t)
	for _, d := range []design{
		even(9, 3, 5), even(25, 1, 1), even(25, 1, 2), even(50, 1, 3), even(50, 10, 1), even(84, 24, 2), even(110, 10, 2), even(200, 20, 5),
	} {
		gain := assumed(score.Rate, true).detectable(d)
		got := power(d, gain)
		t.Logf("%d tasks in %d repos, %d rollouts: %.0f points, decided in %.0f%%", d.tasks, d.repos, d.rollouts, 100*gain, 100*got)
		if got < 0.68 || got > 0.9 {
			t.Error("that is far from 80%")
		}
	}
	got := power(even(84, 24, 2), 0.06)
	t.Logf("84 tasks decide 6 points in %.0f%%", 100*got)
	if math.Abs(got-0.25) > 0.05 {
		t.Error("that is far from one in four")
	}
}

func TestAPilotTellsWhatMoreRolloutsGive(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, rollouts := range []int{1, 5} {
		d := even(100, 20, rollouts)
		var sizes []float64
		for range 51 {
			sizes = append(sizes, draw(random, even(40, 10, 2), 0).spread(score.Rate, true).detectable(d))
		}
		sort.Float64s(sizes)
		if want := assumed(score.Rate, true).detectable(d); math.Abs(sizes[25]/want-1) > 0.25 {
			t.Errorf("with %d rollouts the median pilot gives %.3f, and the world that it is drawn from %.3f", rollouts, sizes[25], want)
		}
	}
}

func TestALuckyPilotIsHeldToTheNoiseOfItsRollouts(t *testing.T) {
	var p pilot
	for n := range 10 { // both arms solve the same half every time
		task := stats.Task{Repo: "shop", Value: float64(n % 2), Rollouts: 3}
		p.own, p.base = append(p.own, task), append(p.base, task)
	}
	d := even(50, 1, 3)
	if got, floor := p.spread(score.Rate, true).detectable(d), (spread{within: binomial(0.5, 0.5)}).detectable(d); got < floor {
		t.Errorf("%.3f is below %.3f", got, floor)
	}
}

func TestADetectableSavingIsDecidedFourTimesInFive(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	costs := func(tasks int, saving float64) (p pilot) {
		for range tasks {
			size := math.Exp(0.4 * random.NormFloat64())
			cost := func(by float64) stats.Task {
				return stats.Task{Value: by * size * math.Exp(0.3*random.NormFloat64()), Rollouts: 1}
			}
			p.own, p.base = append(p.own, cost(1-saving)), append(p.base, cost(1))
		}
		return p
	}
	saving, decided := costs(2000, 0).saving(even(30, 1, 1)), 0
	for range 500 {
		run := costs(30, saving)
		if p, _ := stats.AmountDifference(stats.Minus(run.own, run.base, 1)).P(); p < stats.Alpha {
			decided++
		}
	}
	if decided < 350 || decided > 450 {
		t.Errorf("a saving of %.2f is decided in %d of 500 runs", saving, decided)
	}
}

func TestCeilingsAndTheBudget(t *testing.T) {
	agent := &proto.Arm{Name: "a", TimeoutMs: 600_000, Agent: &proto.Agent{}}
	counts := []ledger.Count{
		{Suite: "s", Step: proto.StepEdit, Arm: "a", Status: ledger.StatusPending, Jobs: 9},
		{Suite: "s", Step: proto.StepGrade, Arm: "a", Status: ledger.StatusPending, Jobs: 9},
		{Suite: "s", Step: proto.StepEdit, Arm: "a", Status: "scored", Jobs: 4},
	}
	for _, c := range []struct {
		budget, each, reused, usd float64
		covered                   int
		want                      string
	}{
		{20, 2, 0, 18, 9, "at most $18.00"},
		{20, 2, 5, 15, 7, "sure to cover 7 of the 9 rollouts"},
		{20, 0, 0, 20, 0, "set budget.per_rollout_usd"},
		{20, 2, 21, 0, 0, "needs more than $21.00"},
	} {
		p := &proto.Plan{
			Budget: &proto.Budget{Usd: c.budget, PerRolloutUsd: c.each}, Suites: []*proto.Suite{{Name: "s", Arms: []*proto.Arm{agent}}},
		}
		f := &Forecast{Slots: 3, ReusedUSD: c.reused}
		testenv.Check(t, f.addEffort(t.Context(), &history{}, p, counts))
		said := strings.Join(f.Lines, "\n") + f.OverBudget
		if f.Ceiling != (Ceiling{1800, c.usd, 9, c.covered}) || f.USD != nil || f.Seconds != nil || !strings.Contains(said, c.want) {
			t.Errorf("%+v: got %+v\n%s", c, f.Ceiling, said)
		}
	}
	f := &Forecast{USD: new(0.81), ReusedUSD: 0.81}
	f.sayCost(0.81, 1.3, limits{paid: 1})
	if !strings.Contains(f.OverBudget, "about $1.62") {
		t.Errorf("got %q", f.OverBudget)
	}
}
