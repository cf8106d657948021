package stopping

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results/stats"
)

// corpus has a repo of each size.
func corpus(sizes ...int) (tasks []*proto.Task) {
	for r, size := range sizes {
		for n := range size {
			tasks = append(tasks, &proto.Task{Id: fmt.Sprint("r", r, "@", n), Repo: &proto.Repo{Name: fmt.Sprint("r", r)}})
		}
	}
	return tasks
}

func repos(n int) []*proto.Task { return corpus(slices.Repeat([]int{2, 3, 4, 5}, n)[:n]...) }

func TestTheLooksAndTheirBounds(t *testing.T) {
	for want, s := range map[string]*proto.Stopping{
		// Published bounds: z is 2.963, 2.359 and 2.014; with two looks, 2.963 and 1.969.
		"repo 12:0.0031 18:0.0183 24:0.0440":  Schedule(repos(24), 1, 1),
		"task 50:0.0031 75:0.0183 100:0.0440": Schedule(corpus(40, 30, 20, 10), 1, 1),
		"repo 6:0.0193 8:0.0442":              Schedule(repos(8), 1, 1),
		"repo":                                Schedule(repos(6), 1, 1),
		"task":                                Schedule(nil, 1, 1),
	} {
		got := s.Unit
		for _, l := range s.Looks {
			got += fmt.Sprintf(" %d:%.4f", l.Units, l.Alpha)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := fmt.Sprintf("%.3f", normal.Quantile(1-levels([]int{1, 2}, 0.05)[1]/2)); got != "1.969" {
		t.Errorf("the second of two looks has z = %s", got)
	}
}

func TestOnlyTheSeedAndTheNamesDecideTheOrder(t *testing.T) {
	first := func(tasks []*proto.Task, seed uint64) []string {
		return slices.Sorted(slices.Values(Schedule(tasks, seed, 1).Looks[0].Tasks))
	}
	tasks, reversed := repos(24), repos(24)
	slices.Reverse(reversed)
	if !slices.Equal(first(tasks, 1), first(reversed, 1)) || slices.Equal(first(tasks, 1), first(tasks, 2)) {
		t.Errorf("the first look sees %v", first(tasks, 1))
	}
}

// differences has 40 tasks of one repo, of which the arm wins some and loses some.
func differences(wins, losses int) stats.Estimate {
	var tasks []stats.Task
	for _, value := range slices.Concat(slices.Repeat([]float64{1}, wins), slices.Repeat([]float64{-1}, losses), make([]float64, 40))[:40] {
		tasks = append(tasks, stats.Task{Value: value})
	}
	return stats.ShareDifference(tasks)
}

func TestWhatStopsASuiteAtItsFirstLook(t *testing.T) {
	ahead, level := differences(15, 1), differences(2, 2)
	missing := func(d, worst, best stats.Estimate) Evidence {
		return Evidence{Difference: d, Missing: true, Extremes: []stats.Estimate{worst, best}}
	}
	costing := func(ratio, distance float64) *Saving {
		return &Saving{Margin: 0.05, Cost: stats.Estimate{Value: ratio, N: 40, DF: 39, SE: 0.1, Distance: distance}}
	}
	for name, c := range map[string]struct {
		Evidence
		want string
	}{
		"a clear lead":                {Evidence{Difference: ahead}, Decided},
		"a lead at p = 0.02":          {Evidence{Difference: differences(9, 1)}, Open},
		"an unearned lead":            {Evidence{Difference: ahead, Unearned: true}, Open},
		"no lead":                     {Evidence{Difference: level}, Futile},
		"no answers":                  {Evidence{}, Open},
		"a lead that outlasts losses": {missing(ahead, differences(15, 2), differences(16, 1)), Decided},
		"a lead that may not":         {missing(ahead, differences(15, 6), differences(20, 1)), Unsure},
		"losses that may hide a lead": {missing(level, differences(2, 2), differences(7, 2)), Unsure},
		"losses without bounds":       {Evidence{Difference: ahead, Missing: true}, Unsure},
		"no lead, perhaps for less":   {Evidence{Difference: level, Saving: costing(0.8, 2)}, Open},
		"no lead, for more":           {Evidence{Difference: level, Saving: costing(1.2, 2)}, Futile},
		"no fewer, for less":          {Evidence{Difference: level, Saving: &Saving{Shown: true}}, Cheaper},
	} {
		look := Take(Schedule(corpus(80), 1, 1), []Evidence{c.Evidence}, nil)
		if got := look.Standings[0].State; got != c.want || look.Final != (got != Open && got != Unsure) {
			t.Errorf("%s: %s, final %v; want %s", name, got, look.Final, c.want)
		}
	}
	if Take(Schedule(corpus(80), 1, 1), []Evidence{{Difference: level}}, []string{"cost"}).Final {
		t.Error("futility stops a suite whose gate is open")
	}
}

// world is a corpus on which some arms are compared with a baseline, in two rollouts a task.
type world struct {
	name  string
	tasks []*proto.Task
	arms  int
	// gain is how much better each arm is, and leastSaved the percentage of the rollouts that must be saved.
	gain, leastSaved float64
}

// simulate runs a world once, and returns whether it gave any verdict and how many tasks it ran. A rollout passes if a normal
// variable is above 0, of which a part is its repo's, a part its task's, and a part how its arm takes to each. It also has a cost.
func (w world) simulate(random *rand.Rand, s *proto.Stopping, repoOf map[string]string) (verdict bool, tasks int) {
	passes, costs := make([][]stats.Task, w.arms+1), make([][]stats.Task, w.arms+1)
	levels := map[string][]float64{}
	for n, planned := range s.Looks {
		for _, id := range planned.Tasks {
			repo, difficulty, size := repoOf[id], random.NormFloat64(), random.ExpFloat64()
			for shared := 0.3 + 0.5*random.NormFloat64(); len(levels[repo]) <= w.arms; {
				suits := 0.0
				if s.Unit == ByRepo { // in a single repo, that would be a true gain
					suits = 0.15 * random.NormFloat64()
				}
				levels[repo] = append(levels[repo], shared+suits+w.gain*float64(min(len(levels[repo]), 1)))
			}
			for arm, level := range levels[repo] {
				level, passed := level+difficulty+0.2*random.NormFloat64(), 0.0
				for range 2 {
					if level+random.NormFloat64() > 0 {
						passed += 0.5
					}
				}
				passes[arm] = append(passes[arm], stats.Task{Repo: repo, Value: passed})
				costs[arm] = append(costs[arm], stats.Task{Repo: repo, Value: (1 + size) * (1 + random.ExpFloat64())})
			}
		}
		var comparisons []Evidence
		for arm := 1; arm <= w.arms; arm++ {
			saving := &Saving{Margin: 0.05, Cost: stats.RatioOf(costs[arm], costs[0])}
			differences := stats.Minus(passes[arm], passes[0], 1)
			saving.Shown = saving.Cost.At(planned.Alpha).High < 1 && stats.Least(differences, planned.Alpha) > -saving.Margin
			comparisons = append(comparisons, Evidence{Difference: stats.ShareDifference(differences), Saving: saving})
		}
		s.Looks[n] = Take(s, comparisons, nil)
		if s.Looks[n].Final {
			crossed := func(c *proto.Standing) bool { return c.State == Decided || c.State == Cheaper }
			return slices.ContainsFunc(s.Looks[n].Standings, crossed), len(passes[0])
		}
	}
	panic("the last look is not final")
}

// With -v this prints the table of docs/stopping.md.
func TestFalseVerdictsAreRareAndRolloutsAreSaved(t *testing.T) {
	testenv.Slow(t)
	const samples, orders = 4000, 10
	for _, w := range []world{
		{"24 repos", repos(24), 1, 0, 25},
		{"12 repos", repos(12), 1, 0, 25},
		{"100 tasks of one repo", corpus(100), 1, 0, 25},
		{"16 very unequal repos", corpus(30, 20, 10, 8, 5, 3, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1), 1, 0, 25},
		{"24 repos, 3 arms", repos(24), 2, 0, 23},
		{"24 repos, a large gain", repos(24), 1, 1, 25},
	} {
		random, repoOf := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		for _, task := range w.tasks {
			repoOf[task.Id] = task.Repo.Name
		}
		verdicts, saved := 0.0, 100.0
		for seed := range uint64(orders) {
			schedule := Schedule(w.tasks, seed, w.arms)
			for range samples / orders {
				s := &proto.Stopping{Unit: schedule.Unit, Units: schedule.Units, Looks: slices.Clone(schedule.Looks)}
				verdict, tasks := w.simulate(random, s, repoOf)
				saved -= 100.0 / samples * float64(tasks) / float64(len(w.tasks))
				if verdict {
					verdicts += 100.0 / samples
				}
			}
		}
		t.Logf("%s: a verdict in %.1f%%, and %.1f%% saved", w.name, verdicts, saved)
		if (w.gain == 0 && verdicts > 6) || (w.gain > 0 && verdicts < 95) || saved < w.leastSaved {
			t.Error("that is not good enough")
		}
	}
}
