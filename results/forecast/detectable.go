package forecast

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
	"assay/results/score"
	"assay/results/stats"
)

// Detectable is the smallest true difference that a comparison would decide four times in five.
type Detectable struct {
	Suite    string `json:"suite"`
	Arm      string `json:"arm"`
	Baseline string `json:"baseline"`
	Metric   string `json:"metric"`
	// Difference is nil where no earlier run shows how the two arms differ from task to task. Run is that pilot.
	Difference *float64 `json:"difference"`
	Run        string   `json:"run,omitempty"`
	// Sizes go by the pilot, or without one by assumptions.
	Sizes []Size `json:"sizes,omitempty"`
	// CostSaving is the smallest detectable saving, as a share of the baseline's cost, if the pilot shows that.
	CostSaving float64 `json:"cost_saving,omitempty"`
}

// Size is what a run of some tasks and rollouts could detect.
type Size struct {
	Tasks    int  `json:"tasks"`
	Repos    int  `json:"repos"`
	Rollouts int  `json:"rollouts"`
	Planned  bool `json:"planned,omitempty"`
	// Difference is nil if none that is possible would likely be decided.
	Difference *float64 `json:"difference"`
}

// triedRuns bounds how many scorecards are computed in search of a pilot.
const triedRuns = 5

// comparison is an arm against its baseline, as planned.
type comparison struct {
	Detectable
	design
	kind score.Kind
	// drawn says that a model drives an arm, so that its rollouts differ, and that a task's value is their mean.
	drawn bool
}

func (f *Forecast) addDetectable(ctx context.Context, h *history, s *proto.Suite) error {
	scorer, _ := score.For(s)
	metric := scorer.Metric(scorer.Deciding())
	tabled := map[bool]bool{} // one table from assumptions and one from a pilot are enough to read
	for i := 1; i < len(s.Arms) && metric.Name != ""; i++ {
		arm, baseline := s.Arms[i], s.Arms[s.BaselineOf(i)]
		c := comparison{
			Detectable{Suite: s.Name, Arm: arm.Name, Baseline: baseline.Name, Metric: metric.Name}, planned(s, arm.Name, baseline.Name),
			metric.Kind, (arm.Agent != nil || baseline.Agent != nil) && !slices.Contains(scorer.PerTask, metric.Name),
		}
		p, cost, err := h.pilot(ctx, s, c)
		if err != nil {
			return err
		}
		piloted := len(p.own) >= fewestTasks
		switch what := fmt.Sprintf("Smallest detectable difference in %s, %s − %s", c.Suite, c.Arm, c.Baseline); {
		case c.tasks < 2:
			f.sayf("%s: none, with %s.", what, term.Count(c.tasks, "task"))
		case piloted:
			v := p.spread(c.kind, c.drawn)
			c.Run, c.Difference, c.Sizes = p.run, new(v.detectable(c.design)), c.sizes(v)
			f.sayf("%s: %s, going by %s of %s.", what, c.figure(v), term.Count(len(p.own), "task"), p.run)
		case c.kind == score.Amount || scorer.IsRatio(metric.Name) || s.Sampling != nil:
			f.sayf("%s: unknown, with no earlier run in which both answered %d tasks and their difference varied.", what, fewestTasks)
		default:
			v := assumed(c.kind, c.drawn)
			c.Sizes = c.sizes(v)
			f.sayf("%s: %s, going by assumptions.", what, c.figure(v))
		}
		if c.decidable() {
			c.CostSaving = cost.saving(c.design)
		}
		if c.CostSaving > 0 {
			f.sayf("  In cost, it would detect a saving of about %.0f%%.", 100*c.CostSaving)
		}
		if c.Sizes != nil && !tabled[piloted] {
			tabled[piloted] = true
			f.Lines = append(f.Lines, c.table(p)...)
		}
		f.Detectable = append(f.Detectable, c.Detectable)
	}
	return nil
}

// planned is the design of the tasks that both arms will be asked.
func planned(s *proto.Suite, arm, baseline string) design {
	var repos []string
	for _, t := range s.Tasks {
		if t.Skip == nil && !slices.Contains(t.WithoutArms, arm) && !slices.Contains(t.WithoutArms, baseline) {
			repos = append(repos, t.Repo.GetName())
		}
	}
	d := designOf(repos)
	d.rollouts, d.comparisons = max(1, int(s.Rollouts)), len(s.Arms)-1
	return d
}

// pilot finds, among the newest runs, the largest that shows how the two arms differ, with what they cost in it.
func (h *history) pilot(ctx context.Context, s *proto.Suite, c comparison) (best, cost pilot, err error) {
	tried := 0
	for _, e := range h.runs {
		suites := e.alike(s, c.Arm, c.Baseline)
		if len(suites) == 0 {
			continue
		}
		tried++
		if tried > triedRuns {
			break
		}
		if e.card == nil {
			e.card, err = results.Load(ctx, h.ledger, e.Run)
			if err != nil {
				return best, cost, err
			}
		}
		for _, i := range suites {
			p := pilotOf(e.card.Suites[i], c.Arm, c.Baseline, c.Metric)
			if len(p.own) > len(best.own) && ((c.drawn && c.kind == score.Rate) || stats.AmountDifference(stats.Minus(p.own, p.base, 1)).SE > 0) {
				p.run = e.ID
				best, cost = p, pilotOf(e.card.Suites[i], c.Arm, c.Baseline, score.CostUSD)
			}
		}
	}
	return best, cost, nil
}

// sizes are the planned design and some larger ones, by tasks and then by rollouts.
func (c comparison) sizes(v spread) (sizes []Size) {
	tasks := append([]int{c.tasks}, slices.DeleteFunc([]int{25, 50, 100, 200, 400, 1000}, func(n int) bool { return 4*n < 5*c.tasks })...)
	rollouts := []int{c.rollouts}
	if v.within > 0 {
		rollouts = slices.Compact(slices.Sorted(slices.Values([]int{1, 2, 3, 5, c.rollouts})))
	}
	for _, n := range tasks[:min(len(tasks), 4)] {
		d := c.grown(n)
		for _, d.rollouts = range rollouts {
			size := Size{Tasks: n, Repos: d.repos, Rollouts: d.rollouts, Planned: n == c.tasks && d.rollouts == c.rollouts}
			if difference := v.detectable(d); d.decidable() && difference <= v.most {
				size.Difference = &difference
			}
			sizes = append(sizes, size)
		}
	}
	return sizes
}

func (c comparison) figure(v spread) string {
	size := v.detectable(c.design)
	switch {
	case !c.decidable() || size > v.most:
		return fmt.Sprintf("none, since %s are too few", term.Count(c.tasks, "task"))
	case c.kind == score.Amount:
		return fmt.Sprintf("about %s of %s", c.number(size), c.Metric)
	}
	return fmt.Sprintf("about %s points of %s", c.number(size), c.Metric)
}

func (c comparison) number(size float64) string {
	if c.kind == score.Amount {
		return fmt.Sprintf("%.*f", results.Digits(results.Value{Value: size}), size)
	}
	return fmt.Sprintf("%.0f", max(1, 100*size))
}

// table returns the lines that show the sizes, and say what they rest on.
func (c comparison) table(p pilot) []string {
	table := term.Table{{"tasks", "repos"}}
	for i, size := range c.Sizes {
		if size.Tasks == c.tasks {
			table[0] = append(table[0], term.Count(size.Rollouts, "rollout"))
		}
		if i == 0 || size.Tasks != c.Sizes[i-1].Tasks {
			table.Add(size.Tasks, size.Repos)
		}
		cell := "none"
		if size.Difference != nil {
			cell = c.number(*size.Difference)
		}
		if size.Planned {
			cell = "[" + cell + "]"
		}
		table[len(table)-1] = append(table[len(table)-1], cell)
	}
	var text strings.Builder
	table.Print(&text, "    ")
	fmt.Fprintf(&text, "  Each is the true difference that 80%% of runs would decide, with %s in the suite. [ ] marks this plan.",
		term.Count(c.comparisons, "comparison"))
	switch {
	case c.Run != "" && c.drawn && len(table[0]) == 3:
		text.WriteString("\n  The pilot does not show how a task's rollouts differ, so it cannot tell what more of them would give.")
	case c.Run != "":
		return strings.Split(text.String(), "\n")
	case c.kind == score.Rate:
		fmt.Fprintf(&text, "\n  Assumed: a rate of %.0f%%, and standard deviations of %.0f points in the tasks' own rates, "+
			"%.0f in the effect by task and %.0f by repo.", 100*assumedRate, 100*assumedDifficulty, 100*assumedByTask, 100*assumedByRepo)
	default:
		fmt.Fprintf(&text, "\n  Assumed: the difference has standard deviations of %.0f points by task and %.0f by repo.",
			100*assumedShare, 100*assumedByRepo)
	}
	if c.Run == "" {
		fmt.Fprintf(&text, "\n  A run of %d or more tasks replaces the assumptions.", fewestTasks)
	}
	if c.Run == "" && p.run != "" {
		fmt.Fprintf(&text, " %s has only %d.", p.run, len(p.own))
	}
	return strings.Split(text.String(), "\n")
}
