package gate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results/score"
	"assay/results/stats"
)

// Evidence is what a gate is judged on.
type Evidence struct {
	Metric Metric
	// Own are the arm's samples, and Reference those of what it is compared with.
	Own, Reference []*proto.Sample
	// Alpha is the level of the intervals, or 0 for the usual one.
	Alpha float64
	// Problem says why there can be no verdict, whatever the samples show.
	Problem string
}

// Judge decides a gate. What cannot be shown, for want of answers or of certainty, is inconclusive.
func Judge(g *proto.Gate, e Evidence) Result {
	r := Result{
		Suite: g.Suite, Arm: g.Arm, Metric: g.Metric, Statistic: g.Statistic, Criterion: criterion(g, e.Metric), Verdict: Inconclusive,
		Form: g.Form, Bound: "at_least", Limit: g.Limit, DecidedBy: "interval", Against: g.Against, Baseline: g.Baseline,
		BaselineRun: g.Reference.GetRun(), Alpha: e.Alpha,
	}
	r.Name = cmp.Or(g.Name, r.Criterion)
	if g.AtMost {
		r.Bound = "at_most"
	}
	if g.ByValue {
		r.DecidedBy = "value"
	}
	if e.Problem != "" {
		r.Sentence = "Not judged: " + e.Problem + "."
		return r
	}
	found := measure(g, e.Metric, e.Own, e.Reference, cmp.Or(e.Alpha, stats.Alpha))
	if found.N == 0 {
		whose := g.Arm
		if g.Form != proto.FormValue {
			whose = "both " + g.Arm + " and " + reference(g)
		}
		r.Sentence = fmt.Sprintf("Not judged: no task has a value of %s for %s.", g.Metric, whose)
		return r
	}
	r.Form, r.Limit, r.Value, r.N = found.form, found.limit, &found.Value, found.N
	if found.hasInterval() {
		r.Low, r.High = &found.Low, &found.High
	}
	r.Verdict = found.verdict(g)
	why := explain(g, found, r.Verdict)
	if missing := countMissing(e.Own) + countMissing(e.Reference); missing > 0 && r.Verdict != Inconclusive && e.overturns(g, r.Verdict) {
		r.Verdict, why = Inconclusive, fmt.Sprintf("%s, but %s without an answer could overturn that", why, term.Count(missing, "job"))
	}
	r.Sentence = fmt.Sprintf("%s; %s.", describe(g, e.Metric, found), why)
	if g.Reference.GetOtherCorpus() {
		r.Sentence += " The baseline's tasks or their truth differ from this run's."
	}
	return r
}

// rounding is the relative size below which a value is on its limit.
const rounding = 1e-9

func (f finding) verdict(g *proto.Gate) Verdict {
	meets := func(v float64) bool {
		return (v < f.limit) == g.AtMost || math.Abs(v-f.limit) <= rounding*max(1, math.Abs(f.limit))
	}
	low, high := f.Low, f.High
	if g.ByValue {
		low, high = f.Value, f.Value
	}
	switch {
	case f.N == 0 || math.IsNaN(low) || meets(low) != meets(high):
		return Inconclusive
	case meets(low):
		return Pass
	}
	return Fail
}

// overturns reports whether a verdict would not stand had every missing answer gone against it.
func (e Evidence) overturns(g *proto.Gate, verdict Verdict) bool {
	high := g.AtMost == (verdict == Pass)
	own, other := e.Metric.fill(e.Own, high), e.Metric.fill(e.Reference, !high)
	return measure(g, e.Metric, own, other, cmp.Or(e.Alpha, stats.Alpha)).verdict(g) != verdict
}

const manyThings = 1e6

// fill gives each missing answer the highest score that it could have had, or the lowest.
func (m Metric) fill(samples []*proto.Sample, high bool) []*proto.Sample {
	value, under := 0.0, 1.0
	if high {
		value, under = m.most(), 0
	}
	if m.Under != "" && m.Kind != score.Amount { // a share of sums, to which a missing answer could have added any count
		value, under = value*manyThings, manyThings
	}
	filled := slices.Clone(samples)
	for i, s := range samples {
		if s.Missing == 0 {
			continue
		}
		known := float64(s.Rollouts) / float64(s.Missing+s.Rollouts)
		if m.perTask {
			known = 0
		}
		filled[i] = &proto.Sample{
			Task: s.Task, Repo: s.Repo, Rollouts: s.Rollouts + s.Missing, Value: known*s.Value + (1-known)*value,
			Under:  known*s.Under + (1-known)*under,
			Values: slices.Concat(s.Values, slices.Repeat([]float64{value}, int(s.Missing))),
		}
	}
	return filled
}

func countMissing(samples []*proto.Sample) (missing int) {
	for _, s := range samples {
		missing += int(s.Missing)
	}
	return missing
}

func subject(g *proto.Gate) string {
	if g.Statistic == proto.StatisticMean {
		return g.Arm + "'s " + g.Metric
	}
	return g.Arm + "'s " + g.Statistic + " " + g.Metric
}

func reference(g *proto.Gate) string {
	if g.Baseline != "" {
		return "baseline " + g.Baseline
	}
	return g.Against
}

// scale returns what a value of a form is multiplied by for a reader, and its unit.
func scale(form string, m Metric) (float64, string) {
	switch {
	case form == proto.FormRatio:
		return 1, " times"
	case m.Kind == score.Amount:
		return 1, ""
	case form == proto.FormDifference:
		return 100, " points"
	}
	return 100, "%"
}

func criterion(g *proto.Gate, m Metric) string {
	by, unit := scale(g.Form, m)
	bound, side := "at least", "below"
	if g.AtMost {
		bound, side = "at most", "above"
	}
	switch g.Form {
	case proto.FormDifference:
		return fmt.Sprintf("%s is at most %s%s %s that of %s", subject(g), number(math.Abs(g.Limit)*by), unit, side, reference(g))
	case proto.FormRatio:
		return fmt.Sprintf("%s is %s %s times that of %s", subject(g), bound, number(g.Limit), reference(g))
	}
	return fmt.Sprintf("%s is %s %s%s", subject(g), bound, number(g.Limit*by), unit)
}

func describe(g *proto.Gate, m Metric, f finding) string {
	by, unit := scale(f.form, m)
	text := number(f.Value*by) + unit
	if f.hasInterval() && !f.identical {
		text += fmt.Sprintf(" (%s to %s)", number(f.Low*by), number(f.High*by))
	}
	switch f.form {
	case proto.FormDifference:
		text = "differs by " + text + " from that of " + reference(g)
	case proto.FormRatio:
		text = "is " + text + " that of " + reference(g)
	default:
		text = "is " + text
	}
	if f.form != g.Form {
		text += ", which is 0,"
	}
	return fmt.Sprintf("%s %s over %s", subject(g), text, term.Count(f.N, "task"))
}

func explain(g *proto.Gate, f finding, verdict Verdict) string {
	switch {
	case f.identical && verdict == Pass:
		return "the outcomes are the very same, which meets the criterion"
	case f.identical:
		return "the outcomes are the very same, which misses the criterion"
	case g.ByValue && verdict == Pass:
		return "the value meets the criterion"
	case g.ByValue:
		return "the value misses the criterion"
	case verdict == Pass:
		return "the whole interval meets the criterion"
	case verdict == Fail:
		return "none of the interval meets the criterion"
	case f.hasInterval():
		return "the interval lies on both sides of the limit, so it takes more tasks to tell"
	}
	return "the tasks are too few or too alike for an interval, so it takes more of them, or decide: value"
}

// finding is an estimate of what a gate compares with its limit. A ratio to 0 is found as a difference.
type finding struct {
	stats.Estimate
	form  string
	limit float64
	// identical says that both sides have the very same outcomes, so that the value is exact.
	identical bool
}

func (f finding) hasInterval() bool { return !math.IsNaN(f.Low) }
