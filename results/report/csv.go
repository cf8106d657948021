package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"assay/internal/term"
	"assay/results"
)

// sheet writes rows that each name their run and say what repeats it, so that any of them can be
// copied out, and the files of several runs joined.
type sheet struct {
	*csv.Writer
	card *results.Scorecard
	// sweep is written once, in the first row.
	sweep string
}

func newSheet(w io.Writer, card *results.Scorecard, columns []string) *sheet {
	s := &sheet{csv.NewWriter(w), card, card.Sweep}
	s.row(slices.Concat([]string{"run", "state", "rehearsal", "suite"}, columns,
		[]string{"version", "model", "sandbox", "image", "seed", "corpus_hash", "assay_version", "sweep", "endpoint", "files_hash"}))
	return s
}

func (s *sheet) add(suite string, a results.Arm, cells ...any) {
	c := s.card
	var row []string
	model := cmp.Or(a.Driven, &results.Driven{}).Model
	facts := []any{a.Version, model, a.Sandbox, a.Image, c.Seed, c.CorpusHash, c.Assay, s.sweep, a.Endpoint, a.Files}
	for _, cell := range slices.Concat([]any{c.Run, c.State, c.Rehearsal, suite}, cells, facts) {
		row = append(row, csvCell(cell))
	}
	s.sweep = ""
	s.row(row)
}

func (s *sheet) row(cells []string) { _ = s.Write(cells) } // close reports the error

func (s *sheet) close() error {
	s.Flush()
	return s.Error()
}

// csvCell leaves numbers as they are, and puts an apostrophe before text that a spreadsheet would take for a formula.
func csvCell(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case *float64:
		if v == nil {
			return ""
		}
		return csvCell(*v)
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case string:
		v = term.Block(v)
		if strings.IndexAny(strings.TrimLeftFunc(v, unicode.IsSpace), "=+-@＝＋－＠") == 0 || strings.IndexAny(v, "\t\n") == 0 {
			return "'" + v
		}
		return v
	}
	return fmt.Sprint(cell)
}

// CSV writes a row for each metric of each arm and difference, and for each gate. In full it has the breakdowns too.
func CSV(w io.Writer, card *results.Scorecard, full bool) error {
	sheet := newSheet(w, card, []string{"by", "group", "arm", "baseline", "metric", "value", "low", "high", "n", "median", "p95",
		"p", "p_adjusted", "verdict",
		"planned", "scored", "lost", "skipped", "pending"})
	for _, s := range card.Suites {
		sheet.addGroup(s, "", results.Group{Arms: s.Arms, Differences: s.Differences})
		sheet.addLooks(s)
		sheet.addWhy(s)
		if !full {
			continue
		}
		for _, b := range s.Breakdowns {
			for _, g := range b.Groups {
				sheet.addGroup(s, b.By, g)
			}
		}
	}
	for _, g := range card.Gates {
		sheet.add(g.Suite, results.Arm{}, "gate", GateTitle(g), g.Arm, cmp.Or(g.Against, g.Baseline), g.Metric, g.Value, g.Low, g.High, g.N,
			nil, nil, nil, nil, string(g.Verdict), nil, nil, nil, nil, nil)
	}
	return sheet.close()
}

// addLooks has a row for each comparison at each look that was taken. Its value is the look's alpha, and n counts units.
func (s *sheet) addLooks(suite results.Suite) {
	for n, look := range cmp.Or(suite.Stopping, &results.Stopping{}).Looks {
		for _, c := range look.Comparisons {
			s.add(suite.Name, results.Arm{}, "look", n+1, c.Arm, c.Baseline, "alpha", look.Alpha, nil, nil, look.Units,
				nil, nil, c.P, nil, c.State, nil, nil, nil, nil, nil)
		}
	}
}

func (s *sheet) addWhy(suite results.Suite) {
	add := func(by, group, arm, baseline string, n any) {
		s.add(suite.Name, suite.Arms[suite.ArmIndex(arm)], by, group, arm, baseline, nil, nil, nil, nil, n,
			nil, nil, nil, nil, nil, nil, nil, nil, nil, nil)
	}
	for _, a := range suite.Arms {
		for _, f := range a.Failures {
			add("failure", f.Reason, a.Arm, "", f.Rollouts)
		}
	}
	for _, r := range suite.WorthReading {
		add("worth_reading", fmt.Sprintf("jobs %d and %d, on %s: %s", r.Job, r.BaselineJob, r.Task, r.Sentence), r.Arm, r.Baseline, nil)
	}
}

func (s *sheet) addGroup(suite results.Suite, by string, g results.Group) {
	add := func(arm, baseline, metric string, v results.Value, verdict string, jobs ...any) {
		var value *float64
		if v.N > 0 {
			value = &v.Value
		}
		s.add(suite.Name, suite.Arms[suite.ArmIndex(arm)],
			append([]any{by, g.Value, arm, baseline, metric, value, v.Low, v.High, v.N, v.Median, v.P95, v.P, v.PAdjusted, verdict}, jobs...)...)
	}
	for _, a := range g.Arms {
		names := slices.Sorted(maps.Keys(a.Metrics))
		if len(names) == 0 {
			names = []string{""} // its jobs are still accounted for
		}
		for _, name := range names {
			add(a.Arm, "", name, a.Metrics[name], "", a.Jobs.Planned, a.Jobs.Scored, a.Jobs.Lost, a.Jobs.Skipped, a.Jobs.Pending)
		}
	}
	for _, d := range g.Differences {
		for _, name := range slices.Sorted(maps.Keys(d.Metrics)) {
			verdict := ""
			if d.Conclusion != nil && d.Conclusion.Metric == name {
				verdict = d.Conclusion.Verdict
			}
			add(d.Arm, d.Baseline, name, d.Metrics[name], verdict, nil, nil, nil, nil, nil)
		}
	}
}

// TasksCSV writes a row for each task and arm, with a column for each label and each metric's mean over the rollouts.
func TasksCSV(w io.Writer, card *results.Scorecard) error {
	labels, metrics := taskColumns(card)
	columns := []string{"task", "repo", "title", "arm", "job", "planned", "scored", "lost", "skipped", "pending", "reason"}
	for _, label := range labels {
		columns = append(columns, "label:"+term.Line(label))
	}
	sheet := newSheet(w, card, append(columns, metrics...))
	for _, s := range card.Suites {
		for _, row := range s.Rows {
			for i := range row.Cells {
				c := &row.Cells[i]
				var first any
				var reasons []string
				for _, job := range c.Jobs {
					if first == nil {
						first = job.Job
					}
					if job.Reason != "" && !slices.Contains(reasons, job.Reason) {
						reasons = append(reasons, job.Reason)
					}
				}
				j := c.Counts()
				cells := []any{
					row.Task, row.Repo, row.Title, c.Arm, first, j.Planned, j.Scored, j.Lost, j.Skipped, j.Pending, strings.Join(reasons, " "),
				}
				for _, label := range labels {
					cells = append(cells, row.Labels[label])
				}
				for _, metric := range metrics {
					if mean, ok := c.Mean(metric); ok {
						cells = append(cells, mean)
					} else {
						cells = append(cells, nil)
					}
				}
				sheet.add(s.Name, s.Arms[i], cells...)
			}
		}
	}
	return sheet.close()
}

// taskColumns returns the labels and the metrics that some task has.
func taskColumns(card *results.Scorecard) (labels, metrics []string) {
	seen := map[string]string{}
	for _, s := range card.Suites {
		for _, row := range s.Rows {
			maps.Copy(seen, row.Labels)
		}
		for _, m := range shown(s, true) {
			has := func(c results.Cell) bool { _, ok := c.Mean(m.Name); return ok }
			if !slices.Contains(metrics, m.Name) &&
				slices.ContainsFunc(s.Rows, func(r *results.Row) bool { return slices.ContainsFunc(r.Cells, has) }) {
				metrics = append(metrics, m.Name)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), metrics
}
