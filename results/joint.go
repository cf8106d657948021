package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/term"
	"assay/results/score"
	"assay/results/stats"
)

// DefaultMargin is the margin, in points, of a suite that sets none.
const DefaultMargin = 5

// sameCost is how far from 1 the whole interval of a cost ratio may lie for two arms to cost about the same.
const sameCost = 0.1

// The verdicts on success and cost, besides [NotDecided].
const (
	More    = "more"
	Fewer   = "fewer"
	NoFewer = "no_fewer"
	Less    = "less"
	Same    = "same"
	Free    = "free"
)

// Success says whether an agent does as well as its baseline on the deciding metric.
type Success struct {
	// Verdict is [More] or [Fewer] where the conclusion's is better or worse, [NoFewer] if Low is above −Margin, or else [NotDecided].
	Verdict string `json:"verdict"`
	// Margin is the loss that counts as none, as a share: 0.05 is 5 points.
	Margin float64 `json:"margin"`
	// Low is the least that the difference may be, allowing for few tasks and for the suite's other comparisons.
	Low float64 `json:"low"`
	// LostCouldOverturn says that the verdict could be another with the missing answers.
	LostCouldOverturn bool `json:"lost_could_overturn,omitempty"`
}

// Cost says what an agent's rollouts cost beside its baseline's.
type Cost struct {
	// Verdict is [Less], [More], [Same], [NotDecided], or [Free] if neither arm costs anything.
	Verdict string `json:"verdict"`
	// USD and BaselineUSD are the mean costs of a rollout, over the tasks that both answered.
	USD         float64 `json:"usd"`
	BaselineUSD float64 `json:"baseline_usd"`
	// Ratio is the first over the second, so 0.82 is 18% less. It is nil if the baseline costs nothing.
	Ratio *Value `json:"ratio,omitempty"`
}

// Text is the conclusion as it is shown: its summary, if it has one, and then its sentence.
func (c *Conclusion) Text() string {
	if c.Summary == "" {
		return c.Sentence
	}
	return c.Summary + " " + c.Sentence
}

// summarize adds the verdict on success and cost to the i-th difference's conclusion on metric m, if models drive both arms.
func (t *table) summarize(s *Suite, i, m int) {
	own, base, d, metric := i+1, t.baselines[i+1], s.Differences[i], t.scorer.Metrics[m]
	c, v, tasks := d.Conclusion, d.Metrics[metric.Name], paired(t.rows, own, base, m)
	if len(tasks) == 0 || d.Metrics[score.CostUSD].N == 0 || metric.Kind == score.Amount || metric.Better != score.Higher {
		return
	}
	comparisons := len(s.Differences)
	alpha, margin := cmp.Or(t.alpha, stats.Alpha/float64(comparisons)), cmp.Or(t.suite.Margin, DefaultMargin)/100
	c.Success = &Success{Verdict: NotDecided, Margin: margin, Low: stats.Least(tasks, alpha), LostCouldOverturn: c.LostCouldOverturn}
	worst, best := extremes(t.rows, own, base, m)
	switch {
	case c.Verdict == Better:
		c.Success.Verdict = More
	case c.Verdict == Worse:
		c.Success.Verdict = Fewer
	case c.Unearned:
	case c.Success.Low > -margin:
		c.Success.Verdict, c.Success.LostCouldOverturn = NoFewer, stats.Least(worst, alpha) <= -margin
	case stats.Least(best, alpha) > -margin:
		c.Success.LostCouldOverturn = true
	}
	c.Cost = t.cost(d, own, base, comparisons)
	c.Summary = fmt.Sprintf("%s %s, %s.", d.Arm, c.successWords(metric, d.Baseline, v), c.Cost.words(d.Baseline))
	if c.Success.LostCouldOverturn {
		c.Summary += fmt.Sprintf(" The %s could change that.", countMissing(s.Arms[own], s.Arms[base]))
	}
	if c.Success.Verdict == NoFewer && margin > DefaultMargin/100.0 && min(s.Arms[own].Jobs.Reused, s.Arms[base].Jobs.Reused) > 0 {
		c.Summary += " Both arms have rollouts from earlier runs, so the margin may have been chosen after seeing them."
	}
}

func (t *table) cost(d Difference, own, base, comparisons int) *Cost {
	v := aligned(t.rows, t.column(own, score.CostUSD), t.column(base, score.CostUSD))
	c := &Cost{Verdict: NotDecided, USD: stats.Amount(v[0]).Value, BaselineUSD: stats.Amount(v[1]).Value}
	if c.USD == 0 && c.BaselineUSD == 0 {
		c.Verdict = Free
		return c
	}
	// As with a saving in time, the test is that of the difference. Where that has no spread, only the signs are left to go by.
	difference, alpha := d.Metrics[score.CostUSD], cmp.Or(t.alpha, stats.Alpha/float64(comparisons))
	if t.alpha > 0 {
		comparisons = int(math.Ceil(stats.Alpha / t.alpha)) // a look is as strict as that many
	}
	enough := stats.CanDecide(difference.N, comparisons)
	decided := difference.Decided() || (difference.P == nil && difference.Value != 0 && enough)
	if c.BaselineUSD > 0 {
		e := stats.RatioOf(v[0], v[1]).At(cmp.Or(t.alpha, stats.Alpha))
		c.Ratio = new(t.valueOf(e))
		decided = decided && (math.IsNaN(e.Low) || e.Low > 1 || e.High < 1)
		ends := []float64{e.Value}
		if wide := e.At(alpha); !math.IsNaN(e.Low) {
			ends = []float64{wide.Low, wide.High}
		}
		if enough && slices.Min(ends) > 1-sameCost && slices.Max(ends) < 1+sameCost {
			c.Verdict = Same
		}
	}
	if decided && c.USD < c.BaselineUSD {
		c.Verdict = Less
	} else if decided {
		c.Verdict = More
	}
	return c
}

func (c *Conclusion) successWords(m score.Metric, baseline string, v Value) string {
	// Each of these takes the baseline's name.
	words := map[string]string{
		More: "solves more tasks than ", Fewer: "solves fewer tasks than ", NoFewer: "solves no fewer tasks than ",
		NotDecided: "may solve more or fewer tasks than ",
	}[c.Success.Verdict] + baseline
	down := "fewer"
	if m.Name != score.PassAt1 {
		words, down = map[string]string{
			More: "scores higher than ", Fewer: "scores lower than ", NoFewer: "scores no lower than ",
			NotDecided: "may score higher or lower than ",
		}[c.Success.Verdict]+baseline+" on "+m.Name, "lower"
	}
	margin := fmt.Sprintf("%.4g", 100*c.Success.Margin)
	points := margin + " points"
	if margin == "1" {
		points = "1 point"
	}
	switch verdict := c.Success.Verdict; {
	case verdict == NoFewer:
		return fmt.Sprintf("%s (within %s)", words, points)
	case verdict == Fewer && c.Success.Low > -c.Success.Margin:
		return fmt.Sprintf("%s (by %.1f points, within the margin of %s)", words, -100*v.Value, margin)
	case verdict != NotDecided:
		return fmt.Sprintf("%s (by %.1f points)", words, 100*math.Abs(v.Value))
	case c.Unearned:
		return words + " (the lead is unearned)"
	}
	return fmt.Sprintf("%s (up to %.1f points %s, with a margin of %s)", words, -100*c.Success.Low, down, margin)
}

func (c *Cost) words(baseline string) string {
	switch {
	case c.Verdict == Free:
		return "and neither costs anything"
	case c.Ratio == nil:
		return fmt.Sprintf("for $%.*f a rollout, where %s costs nothing", Digits(Value{Value: c.USD}), c.USD, baseline)
	case c.USD == 0:
		return fmt.Sprintf("for nothing, where %s costs $%.*f a rollout", baseline, Digits(Value{Value: c.BaselineUSD}), c.BaselineUSD)
	}
	r := c.Ratio
	if r.Low == nil {
		change := "for " + costChange(r.Value)
		if math.Abs(r.Value-1) < 1e-9 {
			change = "for the same cost"
		}
		if c.Verdict == NotDecided {
			return change + " on " + term.Count(r.N, "task") + ", which does not decide the cost"
		}
		return change + " on every task"
	}
	switch c.Verdict {
	case Less:
		return fmt.Sprintf("for %s (%s to %s)", costChange(r.Value), percentFromOne(*r.High), percentFromOne(*r.Low))
	case More:
		return fmt.Sprintf("for %s (%s to %s)", costChange(r.Value), percentFromOne(*r.Low), percentFromOne(*r.High))
	case Same:
		return fmt.Sprintf("for about the same cost (%s to %s)", costChange(*r.Low), costChange(*r.High))
	}
	if *r.Low > 1 || *r.High < 1 { // the interval would read as a verdict
		return fmt.Sprintf("for %s on %s, which does not decide the cost", costChange(r.Value), term.Count(r.N, "task"))
	}
	return fmt.Sprintf("and its cost is not decided (%s to %s)", costChange(*r.Low), costChange(*r.High))
}

// costChange writes a ratio as in "18% less".
func costChange(ratio float64) string {
	if ratio < 1 {
		return percentFromOne(ratio) + "% less"
	}
	return percentFromOne(ratio) + "% more"
}

// percentFromOne has a decimal only where a whole number would read as no change, or as no cost.
func percentFromOne(ratio float64) string {
	percent := 100 * math.Abs(ratio-1)
	if percent < 1 || ratio < 0.01 {
		return fmt.Sprintf("%.1f", percent)
	}
	return fmt.Sprintf("%.0f", percent)
}
