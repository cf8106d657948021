package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/score"
)

// RolloutTable has a row for each rollout, without the columns that are empty, or that would repeat one suite's name.
func RolloutTable(rows []results.RolloutRow) term.Table {
	number := func(format string, value *float64, scale float64) string {
		if value == nil {
			return ""
		}
		return fmt.Sprintf(format, *value*scale)
	}
	table := term.Table{{"suite", "task", "arm", "rollout", "verdict", "reason", "score", "cost", "turns", "time", "job", "tools used"}}
	severalSuites := slices.ContainsFunc(rows, func(r results.RolloutRow) bool { return r.Suite != rows[0].Suite })
	for _, r := range rows {
		if !severalSuites {
			r.Suite = ""
		}
		if r.Verdict == results.Passed || r.Verdict == results.Failed {
			r.Score = nil
		}
		if r.Detail != "" {
			r.Reason += " (" + r.Detail + ")"
		}
		table.Add(r.Suite, r.Task, r.Arm, r.Rollout, r.Verdict, r.Reason, number("%.3g", r.Score, 1), number("$%.3f", r.USD, 1),
			number("%.0f", r.Turns, 1), number("%.2f s", r.ElapsedMS, 0.001), r.Job, strings.Join(r.Tools, ", "))
	}
	for column := len(table[0]) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(table[1:], func(row []string) bool { return row[column] != "" }) {
			for i := range table {
				table[i] = slices.Delete(table[i], column, column+1)
			}
		}
	}
	return table
}

// RolloutsCSV writes a row for each rollout of a run.
func RolloutsCSV(w io.Writer, run string, rehearsal bool, rows []results.RolloutRow) error {
	const columns = "run rehearsal suite repo task arm rollout verdict reason detail score cost_usd turns elapsed_ms tools job"
	lines := [][]string{strings.Fields(columns)}
	for _, r := range rows {
		var line []string
		for _, cell := range []any{run, rehearsal, r.Suite, r.Repo, r.Task, r.Arm, r.Rollout, r.Verdict, r.Reason, r.Detail,
			r.Score, r.USD, r.Turns, r.ElapsedMS, strings.Join(r.Tools, ", "), r.Job} {
			line = append(line, csvCell(cell))
		}
		lines = append(lines, line)
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// failures lists an arm's failed rollouts by class, unless none has a class.
func failures(a results.Arm) string {
	if !slices.ContainsFunc(a.Failures, func(f results.Failure) bool { return f.Reason != "" }) {
		return ""
	}
	var counts []string
	for _, f := range a.Failures {
		counts = append(counts, fmt.Sprint(cmp.Or(f.Reason, "wrong answer"), " ", f.Rollouts))
	}
	return strings.Join(counts, ", ")
}

// Why returns each arm's failures by class, and the pairs of rollouts that are worth reading.
func Why(s results.Suite) []Section {
	t := Section{Title: "Failures", Rows: term.Table{{"arm", "scored", "failed by"}}}
	for _, a := range s.Arms {
		if classes := failures(a); classes != "" {
			t.Rows.Add(a.Arm, a.Jobs.Scored, classes)
		}
	}
	if s.Scorer.Index(score.FailedByPrefix+score.FailedOtherFiles) >= 0 {
		t.Remarks = []string{"A failed rollout counts once, under the first that applies: a limit stopped it, it made no edit, " +
			"it edited only other files than the real change did, or else what grading found."}
	}
	return slices.DeleteFunc([]Section{t, readingSection(s)}, func(t Section) bool { return len(t.Rows) < 2 })
}

func readingSection(s results.Suite) Section {
	t := Section{Title: "Worth reading", Rows: term.Table{{"task", "jobs", "worth reading with assay show JOB"}}}
	for _, r := range s.WorthReading {
		t.Rows.Add(r.Task, fmt.Sprint(r.Job, ", ", r.BaselineJob), r.Sentence)
	}
	return t
}
