package results

import (
	"fmt"
	"math"
	"slices"

	"assay/results/score"
)

// Reading is two rollouts of one task, with the same number, whose transcripts are worth reading side by side.
type Reading struct {
	// Why is [Better] or [Worse] where the arm's result is, and "cost" for the same result at a very different cost.
	Why         string `json:"why"`
	Task        string `json:"task"`
	Arm         string `json:"arm"`
	Baseline    string `json:"baseline"`
	Job         int64  `json:"job"`
	BaselineJob int64  `json:"baseline_job"`
	Sentence    string `json:"sentence"`
}

const (
	byCost = "cost"
	// A pair is telling if its scores are this far apart, or if they are equal and one cost this many times the other.
	tellingGap, tellingTimes = 0.25, 2
)

type candidate struct {
	row       *Row
	arm, base int
	own, its  *CellJob
	// weight ranks the candidates of one kind, by its first number that differs.
	weight []float64
}

// readings picks up to two pairs in which an arm did better, two in which it did worse, and one by cost, each of another task.
// Job numbers play no part in the choice, since they change when a run is imported.
func (t *table) readings() (picked []Reading) {
	m := t.scorer.Metric(t.scorer.Deciding())
	if !callsModel(t.suite) || m.Kind == score.Amount || m.Better == score.Neutral {
		return nil
	}
	found := map[string][]candidate{}
	for _, r := range t.rows {
		for arm := 1; arm < len(r.Cells); arm++ {
			own, its := r.Cells[arm].Jobs, r.Cells[t.baselines[arm]].Jobs
			for n := range min(len(own), len(its)) {
				c := candidate{row: r, arm: arm, base: t.baselines[arm], own: &own[n], its: &its[n]}
				if why := c.weigh(m); why != "" {
					found[why] = append(found[why], c)
				}
			}
		}
	}
	for i, why := range []string{Better, Worse, byCost} {
		slices.SortStableFunc(found[why], func(a, b candidate) int { return slices.Compare(b.weight, a.weight) })
		most := len(picked) + []int{2, 2, 1}[i]
		for _, c := range found[why] {
			if len(picked) == most {
				break
			} else if !slices.ContainsFunc(picked, func(r Reading) bool { return r.Task == c.row.Task }) {
				arm, baseline := c.row.Cells[c.arm].Arm, c.row.Cells[c.base].Arm
				sentence := tell(arm, m, c.own.Result(), why) + ", and " + tell(baseline, m, c.its.Result(), why) + "."
				picked = append(picked, Reading{why, c.row.Task, arm, baseline, c.own.Job, c.its.Job, sentence})
			}
		}
	}
	return picked
}

// weigh says why a pair is telling, if it is. One that used a tool comes first, and then one whose task's other rollouts agree.
func (c *candidate) weigh(m score.Metric) string {
	own, its := c.own.Result(), c.its.Result()
	if own.Score == nil || its.Score == nil {
		return ""
	}
	used, gap := score.Is(len(own.Tools) > 0), float64(m.Better)*(*own.Score-*its.Score)
	if math.Abs(gap) >= tellingGap {
		a, _ := c.row.Cells[c.arm].Mean(m.Name)
		b, _ := c.row.Cells[c.base].Mean(m.Name)
		c.weight = []float64{used, math.Copysign(1, *own.Score-*its.Score) * (a - b), math.Abs(gap)}
		if gap > 0 {
			return Better
		}
		return Worse
	}
	if gap != 0 || own.USD == nil || its.USD == nil {
		return ""
	}
	low, high := min(*own.USD, *its.USD), max(*own.USD, *its.USD)
	if low == 0 || high < tellingTimes*low {
		return ""
	}
	c.weight = []float64{float64(m.Better) * *own.Score, used, high - low}
	return byCost
}

// tell says how one side of a pair went.
func tell(arm string, m score.Metric, r Result, why string) string {
	text := arm + " " + r.Verdict
	if r.Verdict == statusScored {
		text += fmt.Sprintf(" %.0f%% on %s", 100**r.Score, m.Name)
	}
	if r.Reason != "" {
		text += " (" + r.Reason + ")"
	}
	if why == byCost {
		text += fmt.Sprintf(" for $%.*f", max(2, Digits(Value{Value: *r.USD})-1), *r.USD)
	}
	if len(r.Tools) > 0 {
		text += " using " + firstFew(r.Tools)
	}
	return text
}
