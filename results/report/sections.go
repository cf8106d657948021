package report

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/score"
	"assay/suites"
)

// Section is a table of a report.
type Section = suites.Section

func layout(s results.Suite) suites.Layout { return suites.Named(s.Suite).Layout }

// SuiteNotes returns a suite's notes and, if it is imported, its figures as its authors count them.
func SuiteNotes(s results.Suite) []string {
	var counts []string
	convention := ""
	for _, a := range s.Arms {
		if by := a.Authors; by != nil {
			counts, convention = append(counts, fmt.Sprintf("%s passes %d/%d with %d false-done", a.Arm, by.Passed, by.Judged, by.FalseDone)),
				by.Convention
		}
	}
	if counts == nil {
		return s.Notes
	}
	return append(slices.Clone(s.Notes), "By its authors' convention, "+strings.Join(counts, ", and ")+". "+convention)
}

// Accounts returns what became of a suite's jobs, or the findings of a suite that lists them.
func Accounts(s results.Suite) Section {
	switch {
	case layout(s) == suites.ByTask && s.Verified != nil:
		return verifiedSection(s.Verified)
	case layout(s) == suites.ByRepo:
		return healthSection(s)
	}
	jobs := Section{Title: "Jobs", Rows: term.Table{{"arm", "planned", "scored", "lost", "skipped", "pending", "reused"}}, Remarks: reasons(s)}
	for _, a := range s.Arms {
		j := a.Jobs
		jobs.Rows.Add(a.Arm, j.Planned, j.Scored, j.Lost, j.Skipped, j.Pending, j.Reused)
		addBounds(&jobs, s, a.Arm, results.MissingNoun(a), a.WithLost, false)
		if a.Driven != nil {
			jobs.Remarks = append(jobs.Remarks,
				fmt.Sprintf("%s: spent %s on %s; %d resumed, %d restarted", a.Arm, dollars(a.Spent), a.Model, a.Resumed, a.Restarted))
		}
	}
	for i, d := range s.Differences {
		addBounds(&jobs, s, Pair(d), results.MissingNoun(s.Arms[s.BaselineOf(i+1)], s.Arms[i+1]), d.WithLost, true)
	}
	return jobs
}

// reasons says why jobs were lost or skipped, and says once what is true of every arm.
func reasons(s results.Suite) []string {
	var lines []string
	for i, a := range s.Arms {
		for _, r := range a.Reasons {
			same := func(o results.Reason) bool { o.Job = r.Job; return o == r }
			who := a.Arm
			if len(s.Arms) > 1 && !slices.ContainsFunc(s.Arms, func(other results.Arm) bool { return !slices.ContainsFunc(other.Reasons, same) }) {
				who = "each arm"
				if i > 0 {
					continue
				}
			}
			lines = append(lines, fmt.Sprintf("%s: %d %s (%s), as job %d: %s", who, r.Jobs, r.Class, r.Reason, r.Job, term.Failure(r.Detail, 300)))
		}
	}
	return lines
}

func addBounds(t *Section, s results.Suite, who, noun string, bounds map[string]results.Bounds, difference bool) {
	for _, m := range Headlines(s) {
		if b, ok := bounds[m.Name]; ok {
			t.Remarks = append(t.Remarks, fmt.Sprintf("%s: whatever the %ss had scored, %s would be from %s to %s%s",
				who, noun, m.Name, Number(m, b.Low, difference), Number(m, b.High, difference), map[bool]string{true: " points"}[difference]))
		}
	}
}

// Number writes a value that has no interval.
func Number(m score.Metric, value float64, difference bool) string {
	return Interval(m, results.Value{Value: value, N: 1}, difference)
}

// Details returns the tables behind the headlines: all metrics, quantiles, p-values and breakdowns.
func Details(s results.Suite) []Section {
	all := shown(s, true)
	sections := append(slices.Clone(s.Sections), metricSection("All metrics", s, all), quantileSection(s, all), testSection(s))
	for _, b := range s.Breakdowns {
		if headlines := Headlines(s); len(b.Groups) > 1 && len(headlines) > 0 {
			m := headlines[0]
			t := Section{Title: m.Name + " by " + b.By, Rows: term.Table{append([]string{b.By, "tasks"}, columns(s)...)}}
			for _, g := range b.Groups {
				t.Rows = append(t.Rows, append([]string{g.Value, fmt.Sprint(g.Tasks)}, intervals(m, g.Arms, g.Differences)...))
			}
			sections = append(sections, t)
		}
	}
	return slices.DeleteFunc(sections, func(t Section) bool { return len(t.Rows) < 2 })
}

func columns(s results.Suite) []string {
	var names []string
	for _, a := range s.Arms {
		names = append(names, a.Arm)
	}
	for _, d := range s.Differences {
		names = append(names, "Δ "+Pair(d))
	}
	return names
}

func intervals(m score.Metric, arms []results.Arm, differences []results.Difference) []string {
	var cells []string
	for _, a := range arms {
		cells = append(cells, Interval(m, a.Metrics[m.Name], false))
	}
	for _, d := range differences {
		cells = append(cells, Interval(m, d.Metrics[m.Name], true))
	}
	return cells
}

func metricSection(title string, s results.Suite, metrics []score.Metric) Section {
	t := Section{Title: title, Rows: term.Table{append([]string{"metric"}, columns(s)...)}}
	for _, m := range metrics {
		arrow := map[score.Direction]string{score.Higher: " ↑", score.Lower: " ↓"}[m.Better]
		t.Rows = append(t.Rows, append([]string{m.Name + arrow}, intervals(m, s.Arms, s.Differences)...))
	}
	t.Remarks = []string{"Means over tasks, with 95% intervals; the arrow points the better way. " +
		"Δ is the paired difference, in points for a percentage, tested with Holm's correction. " + StarLegend}
	if s.Alpha > 0 {
		t.Remarks = []string{"Means over tasks, with " + results.Confidence(s.Alpha) + " intervals; the arrow points the better way. " +
			"Δ is the paired difference, in points for a percentage, and * marks one that passes the bound of its look."}
	}
	return t
}

func quantileSection(s results.Suite, metrics []score.Metric) Section {
	t := Section{Title: "Medians and P95", Rows: term.Table{{"metric", "arm", "mean", "median", "P95"}},
		Remarks: []string{"Medians and P95 are over rollouts."}}
	for _, m := range metrics {
		for _, a := range s.Arms {
			if v := a.Metrics[m.Name]; v.Median != nil && v.P95 != nil {
				t.Rows.Add(m.Name, a.Arm, Number(m, v.Value, false), Number(m, *v.Median, false), Number(m, *v.P95, false))
			}
		}
	}
	return t
}

func testSection(s results.Suite) Section {
	t := Section{Title: "P-values", Rows: term.Table{{"metric", "comparison", "tasks", "difference", "p", "adjusted p"}},
		Remarks: []string{"Two-sided. The adjustment is Holm's, over the suite's comparisons on one metric."}}
	if s.Alpha > 0 {
		t.Remarks = []string{"Two-sided, and not adjusted, since the bounds of the looks allow for the suite's comparisons."}
	}
	for _, m := range shown(s, true) {
		for _, d := range s.Differences {
			if v := d.Metrics[m.Name]; v.P != nil && slices.Contains(s.Scorer.Headline, m.Name) {
				t.Rows.Add(m.Name, Pair(d), v.N, Interval(m, v, true), chance(v.P), chance(v.PAdjusted))
			}
		}
	}
	return t
}

func chance(p *float64) string {
	if p == nil {
		return "–"
	} else if *p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("%.3f", *p)
}

// Glossary returns a table that explains the metrics that were measured, if there are any.
func Glossary(s results.Suite) []Section {
	t := Section{Title: "What the metrics mean", Rows: term.Table{{"metric", "unit", "meaning"}}}
	for _, m := range shown(s, true) {
		t.Rows.Add(m.Name, m.Unit, m.About)
	}
	if len(t.Rows) == 1 {
		return nil
	}
	return []Section{t}
}
