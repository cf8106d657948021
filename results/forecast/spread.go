package forecast

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"assay/results"
	"assay/results/score"
	"assay/results/stats"
)

// What is assumed without a pilot. All but the pass rate are standard deviations.
const (
	assumedRate = 0.5
	// assumedDifficulty is that of the tasks' own pass rates, and assumedShare that of a task's difference in a share.
	assumedDifficulty, assumedShare = 0.3, 0.35
	// The true effect differs from task to task, and from repository to repository.
	assumedByTask, assumedByRepo = 0.08, 0.05
)

// fewestTasks is how many tasks a pilot needs to replace the assumptions.
const fewestTasks = 8

// spread is the variance of two arms' difference on a task, in its parts. Only that within a task shrinks with more rollouts.
type spread struct {
	byRepo, byTask, within float64
	// most is the largest difference that there is room for.
	most float64
}

// binomial is the variance within a task of the difference of two rollouts that pass at these rates.
// Pairing removes the part that is due to the tasks' difficulty.
func binomial(p, q float64) float64 {
	return (p*(1-p) + q*(1-q)) * (1 - assumedDifficulty*assumedDifficulty/(assumedRate*(1-assumedRate)))
}

// assumed returns the spread of a rate or a share. Drawn says that each rollout passes or fails anew.
func assumed(kind score.Kind, drawn bool) spread {
	v := spread{byRepo: assumedByRepo * assumedByRepo, byTask: assumedShare * assumedShare, most: 1 - assumedRate}
	if kind == score.Rate {
		v.byTask, v.within = assumedByTask*assumedByTask, binomial(assumedRate, assumedRate)
	}
	if !drawn {
		v.byTask, v.within = v.byTask+v.within, 0
	}
	return v
}

// design is a sample's size. Concentration is the sum of the squares of each repository's share of the tasks.
type design struct {
	tasks, repos, rollouts, comparisons int
	concentration                       float64
}

func designOf(repos []string) design {
	sizes := map[string]float64{}
	for _, repo := range repos {
		sizes[repo]++
	}
	d, squares := design{tasks: len(repos), repos: len(sizes)}, 0.0
	for _, size := range sizes {
		squares += size * size
	}
	d.concentration = squares / float64(max(1, d.tasks*d.tasks))
	return d
}

// grown takes further tasks from new repositories, unless there are too few to cluster by.
func (d design) grown(tasks int) design {
	if growth := float64(tasks) / float64(d.tasks); d.repos >= stats.MinRepos {
		d.repos, d.concentration = int(float64(d.repos)*growth+0.5), d.concentration/growth
	}
	d.tasks = tasks
	return d
}

// decidable reports whether the exact test could give a verdict, if every task went the same way.
func (d design) decidable() bool {
	return math.Ldexp(1, 1-d.tasks) < stats.Alpha/float64(d.comparisons)
}

// detectable is the smallest true difference that a design would likely decide.
func (v spread) detectable(d design) float64 {
	byRepo := v.byRepo * d.concentration
	if d.repos < stats.MinRepos { // the verdict then speaks of these repositories alone
		byRepo = v.byRepo / float64(d.tasks)
	}
	se := math.Sqrt(byRepo + (v.byTask+v.within/float64(d.rollouts))/float64(d.tasks))
	size, _ := stats.Estimate{N: d.tasks, SE: se, ByTask: true}.Detectable(d.tasks, d.repos, d.comparisons)
	return size
}

// pilot is what two arms made of the tasks of an earlier run that both answered.
type pilot struct {
	run       string
	own, base []stats.Task
	// within is the variance between the rollouts of a task, summed over the two arms; 0 if no task has several.
	within float64
}

func pilotOf(s results.Suite, arm, baseline, metric string) (p pilot) {
	var variances [2][]float64
	for _, r := range s.Rows {
		cells := [2]*results.Cell{&r.Cells[s.ArmIndex(arm)], &r.Cells[s.ArmIndex(baseline)]}
		own, answered := cells[0].Mean(metric)
		base, both := cells[1].Mean(metric)
		if !answered || !both {
			continue
		}
		var values [2][]float64
		for i, cell := range cells {
			for _, j := range cell.Jobs {
				if j.Value != nil {
					values[i] = append(values[i], *j.Value)
				}
			}
			if len(values[i]) > 1 {
				variances[i] = append(variances[i], stat.Variance(values[i], nil))
			}
		}
		p.own = append(p.own, stats.Task{Repo: r.Repo, Value: own, Rollouts: max(1, len(values[0]))})
		p.base = append(p.base, stats.Task{Repo: r.Repo, Value: base, Rollouts: max(1, len(values[1]))})
	}
	if len(variances[0]) > 0 && len(variances[1]) > 0 {
		p.within = stat.Mean(variances[0], nil) + stat.Mean(variances[1], nil)
	}
	return p
}

// perRollout is the mean share of one rollout's variance that is left in a task's value.
func (p pilot) perRollout() (share float64) {
	for i := range p.own {
		share += 1/float64(p.own[i].Rollouts) + 1/float64(p.base[i].Rollouts)
	}
	return share / float64(2*len(p.own))
}

// spread splits the pilot's variance. Where rollouts are drawn at a rate, luck must not make it seem less than their noise.
func (p pilot) spread(kind score.Kind, drawn bool) spread {
	differences, n := stats.Minus(p.own, p.base, 1), float64(len(p.own))
	var values []float64
	var repos []string
	for _, t := range differences {
		values, repos = append(values, t.Value), append(repos, t.Repo)
	}
	total, e := stat.Variance(values, nil), stats.AmountDifference(differences)
	v := spread{within: p.within, most: 1}
	if kind == score.Amount {
		v.most = math.Inf(1)
	}
	if excess := designOf(repos).concentration - 1/n; !e.ByTask && excess > 1e-9 {
		v.byRepo = min(total, max(0, e.SE*e.SE-total/n)/excess)
	} else if e.ByTask && kind != score.Amount {
		v.byRepo = min(total, assumedByRepo*assumedByRepo)
	}
	if kind == score.Rate && drawn {
		rate := func(tasks []stats.Task) float64 { return (stats.Amount(tasks).Value*n + 1) / (n + 2) } // never quite 0 or 1
		base := rate(p.base)
		v.within, v.byTask, v.most = max(v.within, binomial(rate(p.own), base)), assumedByTask*assumedByTask, max(base, 1-base)
	}
	v.byTask = max(v.byTask, total-v.byRepo-v.within*p.perRollout())
	return v
}

// saving is the smallest share of the baseline's amount that a design would likely show the arm to save, or 0 if the pilot cannot tell.
// A pilot's amounts are means by task, so more rollouts count for nothing, and fewer for all that they could.
func (p pilot) saving(d design) float64 {
	linear := stats.Linearize(p.own, p.base)
	if len(linear) < fewestTasks {
		return 0
	}
	ratio := stats.AmountDifference(linear)
	size, known := ratio.Detectable(d.tasks, d.repos, d.comparisons)
	if !known || ratio.Value <= 0 {
		return 0
	}
	return 1 - math.Exp(-size/ratio.Value*math.Sqrt(max(1, 1/(p.perRollout()*float64(d.rollouts)))))
}
