package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/term"
	"assay/results/score"
	"assay/results/stats"
)

// Decided reports whether a difference passes its test, after Holm's correction where it has one. Without a test, nothing is decided.
func (v Value) Decided() bool {
	p := cmp.Or(v.PAdjusted, v.P)
	return p != nil && *p < cmp.Or(v.Alpha, stats.Alpha)
}

// Tested returns a difference with its p-value, if it has one.
func Tested(e stats.Estimate) Value {
	v := valueOf(e)
	if p, ok := e.P(); ok {
		v.P = &p
	}
	return v
}

func (t *table) differenceOf(e stats.Estimate) Value {
	v := t.valueOf(e)
	if !t.inGroup {
		v.P = Tested(e).P
	}
	return v
}

// Disagreement says why a difference's test and its interval point different ways, or is empty where they agree.
func (v Value) Disagreement() string {
	switch {
	case v.P == nil || v.Decided() == (*v.Low > 0 || *v.High < 0):
		return ""
	case v.Decided():
		return "The interval includes 0, but it is only approximate for so few tasks, and the exact test decides."
	case *v.P < cmp.Or(v.Alpha, stats.Alpha):
		return "The interval excludes 0, but it does not allow for the other comparisons."
	}
	return "The interval excludes 0, but it is only approximate where so few tasks differ, and the exact test decides."
}

// family returns the p-values that the differences have on a metric, and whose each is.
func family(differences []Difference, metric string) (ps []float64, owners []int) {
	for i, d := range differences {
		if p := d.Metrics[metric].P; p != nil {
			ps, owners = append(ps, *p), append(owners, i)
		}
	}
	return ps, owners
}

// adjusted applies Holm's correction, unless the level is a look's, which is divided among the comparisons already.
func (t *table) adjusted(ps []float64) []float64 {
	if t.alpha > 0 {
		return ps
	}
	return stats.Holm(ps)
}

// adjust applies Holm's correction to the differences, metric by metric.
func (t *table) adjust(differences []Difference) {
	for _, metric := range t.scorer.Metrics {
		ps, owners := family(differences, metric.Name)
		for i, adjusted := range t.adjusted(ps) {
			metrics := differences[owners[i]].Metrics
			v := metrics[metric.Name]
			v.PAdjusted = &adjusted
			metrics[metric.Name] = v
		}
	}
}

// conclude ends each of the suite's comparisons in a verdict.
func (t *table) conclude(s *Suite) {
	t.adjust(s.Differences)
	if m := t.scorer.Index(t.scorer.Deciding()); m >= 0 {
		for i := range s.Differences {
			s.Differences[i].Conclusion = t.conclusion(s, i, m)
			t.summarize(s, i, m)
		}
	}
}

// conclusion judges the suite's i-th difference on metric m.
func (t *table) conclusion(s *Suite, i, m int) *Conclusion {
	own, base := i+1, t.baselines[i+1]
	d, metric, arm, baseline := s.Differences[i], t.scorer.Metrics[m], s.Arms[own], s.Arms[base]
	v, c := d.Metrics[metric.Name], &Conclusion{Metric: metric.Name, Verdict: NotDecided}
	c.Setbacks = slices.Concat(setbacks(t.rows, metric, own, base), setbacks(t.rows, metric, base, own))
	verdict, leader, other := Better, own, base
	if (v.Value > 0) == (metric.Better == score.Lower) {
		verdict, leader, other = Worse, base, own
	}
	c.Unearned = v.Decided() && Unearned(t.rows, metric.Name, leader, other)
	undecided := fmt.Sprintf("%s against %s is not decided on %s: ", d.Arm, d.Baseline, metric.Name)
	switch {
	case v.N == 0 && slices.ContainsFunc(t.rows, func(r *Row) bool { return min(r.Cells[base].tally.Scored, r.Cells[own].tally.Scored) > 0 }):
		c.say(undecided+"no task has a value of it for both.", setbackSentence(c.Setbacks))
		return c
	case v.N == 0:
		c.say(undecided + "no task has an answer from both.")
		return c
	case v.P == nil:
		c.say(undecided+evidenceFor(metric, v)+".", "That shows no spread, so there is no telling how many more would decide it.")
	case c.Unearned:
		c.say(undecided+evidenceFor(metric, v)+".", UnearnedSentence(t.scorer, s.Arms[leader].Arm))
	case v.Decided():
		c.Verdict = verdict
		c.say(fmt.Sprintf("%s is %s than %s on %s: %s.", d.Arm, verdict, d.Baseline, metric.Name, evidenceFor(metric, v)), v.Disagreement())
	default:
		c.say(undecided+evidenceFor(metric, v)+".", v.Disagreement())
		if len(paired(t.rows, own, base, m)) >= fewestForOutlook { // a ratio has no value for a single task
			ps, _ := family(s.Differences, metric.Name)
			c.MoreTasks, c.MoreRepos = t.needed(own, base, m, len(ps))
			c.say(c.outlook())
		}
	}
	c.say(setbackSentence(c.Setbacks))
	if _, bounded := d.WithLost[metric.Name]; bounded && t.lostCouldOverturn(s, i, m) {
		effect := "overturn this"
		c.LostCouldOverturn = true
		if c.Verdict == NotDecided {
			effect = "have decided it"
		}
		c.say(fmt.Sprintf("The %s could %s.", countMissing(arm, baseline), effect))
	} else if !bounded && arm.Missing()+baseline.Missing() > 0 {
		c.LostCouldOverturn = true
		c.say(fmt.Sprintf("Nothing bounds the effect of the %s.", countMissing(arm, baseline)))
	}
	if arm.Jobs.Pending+baseline.Jobs.Pending > 0 {
		c.say("Jobs are still to come.")
	}
	return c
}

// fewestForOutlook is how many tasks it takes to say how many more would decide a difference.
const fewestForOutlook = 10

// needed is how many more tasks and repositories would likely decide a difference. A few tasks can agree by luck,
// so for a rate it is at least what binomial noise needs.
func (t *table) needed(own, base, m, comparisons int) (tasks, repos int) {
	kind := t.scorer.Metrics[m].Kind
	e, least := comparators[kind](paired(t.rows, own, base, m)), 0
	if kind == score.Rate {
		v := aligned(t.rows, column{base, m}, column{own, m})
		least = stats.BinomialTasks(stats.Share(v[0]).Value, stats.Share(v[1]).Value, max(1, int(t.suite.Rollouts)), comparisons)
		if least == 0 {
			return 0, 0
		}
	}
	tasks, repos = e.Needed(comparisons)
	if more := least - e.N; tasks > 0 && more > tasks {
		tasks = more
		if !e.ByTask {
			repos = (more*(e.DF+1) + e.N - 1) / e.N
		}
	}
	return roughly(tasks), roughly(repos)
}

// say adds those of the sentences that are not empty.
func (c *Conclusion) say(sentences ...string) {
	for _, sentence := range sentences {
		c.Sentence = strings.TrimSpace(c.Sentence + " " + sentence)
	}
}

func (c *Conclusion) outlook() string {
	if c.MoreTasks == 0 {
		return "If that is the true difference, no number of tasks would decide it."
	}
	more := term.Count(c.MoreTasks, "more task")
	if c.MoreRepos > 0 {
		more += ", from " + term.Count(c.MoreRepos, "more repo") + ","
	}
	return "If that is the true difference, about " + more + " would decide it."
}

// lostCouldOverturn judges a difference again with all its missing answers against the arm, and with all for it.
func (t *table) lostCouldOverturn(s *Suite, i, m int) bool {
	name := t.scorer.Metrics[m].Name
	now := s.Differences[i].Metrics[name]
	others, _ := family(slices.Delete(slices.Clone(s.Differences), i, i+1), name)
	worst, best := extremes(t.rows, i+1, t.baselines[i+1], m)
	return slices.ContainsFunc([][]stats.Task{worst, best}, func(tasks []stats.Task) bool {
		e := stats.ShareDifference(tasks)
		p, tested := e.P()
		decided := tested && t.adjusted(append(others, p))[len(others)] < cmp.Or(t.alpha, stats.Alpha)
		return decided != now.Decided() || (decided && (e.Value > 0) != (now.Value > 0))
	})
}

// evidenceFor gives a difference in words.
func evidenceFor(m score.Metric, v Value) string {
	number, unit := func(x float64) string { return fmt.Sprintf("%+.1f", 100*x) }, " points"
	if m.Kind == score.Amount {
		number, unit = func(x float64) string { return fmt.Sprintf("%+.*f", Digits(v), x) }, ""
	}
	text := number(v.Value) + unit
	if v.P != nil {
		p := "p = " + strconv.FormatFloat(*v.PAdjusted, 'g', 2, 64)
		if *v.PAdjusted < 0.001 {
			p = "p < 0.001"
		}
		if *v.PAdjusted != *v.P {
			p = "adjusted " + p
		}
		text += fmt.Sprintf(" (%s to %s, %s)", number(*v.Low), number(*v.High), p)
	}
	text += " over " + term.Count(v.N, "task")
	if v.ByTask {
		text += ", in too few repos to speak for others"
	}
	return text
}

// Digits is how many decimals give an amount about three significant digits.
func Digits(v Value) int {
	size := math.Abs(v.Value)
	if v.Low != nil {
		size = max(math.Abs(*v.Low), math.Abs(*v.High))
	}
	if size == 0 {
		return 0
	}
	return min(4, max(0, 2-int(math.Floor(math.Log10(size)))))
}

// roughly rounds up to two significant digits.
func roughly(n int) int {
	step := 1
	for n > 100*step {
		step *= 10
	}
	return (n + step - 1) / step * step
}
