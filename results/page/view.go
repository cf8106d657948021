package page

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/results"
	"assay/results/report"
	"assay/results/score"
)

// view is a scorecard in the order in which it is read.
type view struct {
	Card     *results.Scorecard
	Warnings []report.Warning
	// Marks repeat the warnings in every heading, so that no excerpt goes without them.
	Marks  []string
	Judged bool
	Notes  []string
	Gates  []finding
	Suites []suiteView
	Facts  []report.Fact
}

type suiteView struct {
	ID, Name, Scope string
	Marks, Notes    []string
	Gaps            []string
	Verdicts        []finding
	Figures         []figure
	Accounts        report.Section
	Use, Details    []report.Section
}

type finding struct{ Word, Title, Text string }

// Class colours the word.
func (f finding) Class() string {
	return cmp.Or(map[string]string{results.Better: "good", "pass": "good", results.Worse: "bad", "fail": "bad"}[f.Word], "undecided")
}

type figure struct {
	Title, Hint, About, Legend string
	Plots                      []Plot
}

// negative finds a hyphen that stands for a minus sign, and after which a line could break.
var negative = regexp.MustCompile(`([ (])-(\d)`)

func viewOf(card *results.Scorecard) view {
	v := view{Card: card, Warnings: report.Warnings(card), Notes: report.Notes(card), Facts: report.Facts(card)}
	for _, w := range v.Warnings {
		v.Marks = append(v.Marks, w.Label)
	}
	for _, g := range card.Gates {
		v.Gates = append(v.Gates, finding{string(g.Verdict), report.GateTitle(g), g.Sentence})
	}
	for i, s := range card.Suites {
		suite := suiteView{ID: fmt.Sprint("suite-", i+1), Name: s.Name, Scope: report.Scope(s), Notes: report.SuiteNotes(s),
			Figures: figures(s), Use: append(report.Why(s), report.Use(s, true)...), Accounts: report.Accounts(s),
			Details: append(report.Details(s), report.Glossary(s)...)}
		suite.Marks, suite.Gaps = marksOf(card, s, v.Marks), gaps(s)
		for _, c := range report.Conclusions(s) {
			suite.Verdicts, v.Judged = append(suite.Verdicts,
				finding{Word: strings.ReplaceAll(c.Verdict, "_", " "), Text: negative.ReplaceAllString(report.Verdict(c), "$1−$2")}), true
		}
		v.Suites = append(v.Suites, suite)
	}
	return v
}

// figures has one for each headline metric, and the forest plots after that of the deciding one.
func figures(s results.Suite) []figure {
	var all []figure
	for i, m := range report.Headlines(s) {
		arms := Plot{Caption: "Arms", Metric: m}
		for j, a := range s.Arms {
			arms.Points = append(arms.Points, Point{Label: a.Arm, Value: a.Metrics[m.Name], Series: j})
		}
		differences := differencePlots(s, m)
		f := figure{Title: m.Name, Hint: report.Direction(m), About: m.About,
			Plots: slices.DeleteFunc(append([]Plot{arms}, differences...), Plot.empty)}
		if i > 0 {
			all = append(all, f)
			continue
		}
		f.Legend = "Dots are means over n tasks, and lines their " + results.Confidence(s.Alpha) + " intervals, with the " + s.Unit +
			" as the independent unit."
		test := "p < 0.05, after Holm's correction"
		if s.Alpha > 0 {
			test = "the bound of its look"
		}
		if len(differences) > 0 {
			f.Legend += " Arms are compared by their difference on the tasks that both answered, not by whether their intervals overlap. " +
				"A filled dot marks a difference that passes its test (" + test + "), " +
				"and a hollow one a difference that does not. " +
				"Where few tasks differ the test is exact, and the interval, which is approximate, may disagree."
		}
		all = append(all, f)
		if byRepo := forests(s, m); len(byRepo.Plots) > 0 {
			all = append(all, byRepo)
		}
	}
	return all
}

// differencePlots has one for each baseline, all on one scale.
func differencePlots(s results.Suite, m score.Metric) (plots []Plot) {
	var span []results.Value
	for _, d := range s.Differences {
		span = append(span, d.Metrics[m.Name])
	}
	for i, a := range s.Arms {
		p := Plot{Caption: "Paired difference from " + a.Arm, Metric: m, Difference: true, Span: span,
			Points: []Point{{Label: a.Arm, Baseline: true, Series: i}}}
		for _, d := range s.Differences {
			if d.Baseline == a.Arm {
				p.Points = append(p.Points, Point{Label: d.Arm, Value: d.Metrics[m.Name], Series: s.ArmIndex(d.Arm)})
			}
		}
		plots = append(plots, p)
	}
	return slices.DeleteFunc(plots, Plot.empty)
}

func (p Plot) empty() bool {
	return !slices.ContainsFunc(p.Points, func(point Point) bool { return point.Value.N > 0 })
}

// forests draws each comparison repo by repo, all on one scale.
func forests(s results.Suite, m score.Metric) figure {
	f := figure{Title: m.Name + " by repo", Hint: "does the difference hold everywhere?",
		Legend: "A square is one repo's paired difference, with an area that follows its n tasks. " +
			"Its interval treats those as independent: few give a wide one, or none. It is not tested. " +
			"The diamond spans the interval of the pooled difference. Repos without a task that both arms answered are left out."}
	at := slices.IndexFunc(s.Breakdowns, func(b results.Breakdown) bool { return b.By == results.ByRepo })
	if at < 0 {
		return f
	}
	var span []results.Value
	for i, d := range s.Differences {
		p := Plot{Caption: report.Pair(d), Metric: m, Difference: true}
		for _, g := range s.Breakdowns[at].Groups {
			if v := g.Differences[i].Metrics[m.Name]; v.N > 0 {
				p.Points, span = append(p.Points, Point{Label: g.Value, Value: v, Series: s.ArmIndex(d.Arm)}), append(span, v)
			}
		}
		if len(p.Points) < 2 {
			continue
		}
		slices.SortStableFunc(p.Points, func(a, b Point) int { return cmp.Compare(b.Value.Value, a.Value.Value) })
		p.Points = append(p.Points, Point{Label: "Pooled", Value: d.Metrics[m.Name], Series: s.ArmIndex(d.Arm), Pooled: true})
		f.Plots, span = append(f.Plots, p), append(span, d.Metrics[m.Name])
	}
	for i := range f.Plots {
		f.Plots[i].Span = span
	}
	return f
}
