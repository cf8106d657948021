// Package report writes scorecards and jobs for people and for programs.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/results"
	"assay/results/gate"
	"assay/results/score"
	"assay/suites"
)

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// StarLegend explains the mark that [Interval] puts on a difference.
const StarLegend = "* marks p < 0.05. Where few tasks differ the test is exact, and the interval, which is approximate, may disagree."

// Text writes a scorecard for a terminal: its headline metrics or, in full, all metrics and breakdowns.
func Text(w io.Writer, card *results.Scorecard, full bool) {
	state := card.State
	if card.State == ledger.RunActive {
		state = "unfinished"
	} else if card.Detail != "" {
		state += ": " + card.Detail
	}
	fmt.Fprintf(w, "%s · run %s · %s%s\n", term.Line(card.Name), card.Run, term.Brief(state, 300), rehearsalMark(card.Rehearsal))
	if card.Account != nil {
		fmt.Fprintf(w, "Spent %s of a budget of %s\n", dollars(card.Spent), dollars(card.Budget))
	}
	legend := ""
	for _, suite := range card.Suites {
		switch {
		case layout(suite) == suites.ByTask && suite.Verified != nil:
			fmt.Fprintf(w, "\n%s · %s\n\n", term.Line(suite.Name), term.Count(len(suite.Verified.Tasks), "change"))
			textVerified(w, suite.Verified, full)
		case layout(suite) == suites.ByRepo:
			fmt.Fprintf(w, "\n%s · %s\n\n", term.Line(suite.Name), term.Count(len(suite.Health), "repo"))
			found := healthSection(suite)
			found.Rows.Print(w, "  ")
			section(w, "Details", list(found.Remarks), full)
		default:
			textSuite(w, suite, full, card.Rehearsal)
			if suite.Alpha > 0 { // its notes give its own level
				break
			}
			legend = "Means over tasks, with 95% intervals. Δ is the paired difference, tested with Holm's correction among arms.\n" +
				StarLegend + "\n"
		}
		if len(suite.Notes) > 0 {
			fmt.Fprintln(w)
		}
		for _, note := range briefNotes(suite, full) {
			fmt.Fprintln(w, "  "+term.Line(note))
		}
		textConclusions(w, suite, full)
	}
	Gates(w, card.Gates)
	if legend != "" || len(card.Notes) > 0 {
		fmt.Fprint(w, "\n", legend)
	}
	for _, note := range card.Notes {
		fmt.Fprintln(w, term.Line(note))
	}
}

// Gates writes the verdicts on a run's gates for a terminal, if it has any.
func Gates(w io.Writer, gates []gate.Result) {
	if len(gates) == 0 {
		return
	}
	fmt.Fprintf(w, "\nGates · %s\n\n", gate.Overall(gates))
	for _, g := range gates {
		fmt.Fprintf(w, "  %-12s  %s\n  %12s  %s\n", g.Verdict, term.Line(GateTitle(g)), "", term.Line(g.Sentence))
	}
}

func textSuite(w io.Writer, s results.Suite, full, rehearsal bool) {
	fmt.Fprintf(w, "\n%s · %s in %s", term.Line(s.Name), term.Count(s.Tasks, "task"), term.Count(s.Repos, "repo"))
	fmt.Fprint(w, conditions(s), rehearsalMark(rehearsal), "\n\n")
	metrics := shown(s, full)
	// Three metrics with their intervals fit the width of a terminal.
	differences := s.Differences
	for group := range slices.Chunk(metrics, 3) {
		metricTable(s.Arms, differences, group).Print(w, "  ")
		fmt.Fprintln(w)
		if crowded(s, full) {
			differences = nil
		}
	}
	brief := s.Scorer.Agentic && !full
	if !s.Scorer.Median && !brief {
		textQuantiles(w, s, metrics)
	}
	if brief {
		agentTable(s).Print(w, "  ")
	} else {
		jobTable(s).Print(w, "  ")
	}
	textMissing(w, s)
	for _, own := range s.Sections {
		textSection(w, own, full)
	}
	for _, a := range s.Arms {
		if classes := failures(a); classes != "" && !brief {
			fmt.Fprintf(w, "  %s fails by: %s\n", term.Line(a.Arm), term.Line(classes))
		}
	}
	textAuthors(w, s)
	if !brief {
		textDriven(w, s)
	}
	for _, use := range Use(s, full) {
		textSection(w, use, true)
	}
	for _, b := range s.Breakdowns {
		if len(b.Groups) > 1 && len(metrics) > 0 && (full || b.By == mainBreakdown(s) && !crowded(s, full)) {
			fmt.Fprintln(w)
			breakdownTable(s, b, metrics[0]).Print(w, "  ")
		}
	}
	if len(s.WorthReading) > 0 {
		textSection(w, readingSection(s), true)
	}
}

// textAuthors sets an imported suite's figures beside those by its authors' way of counting.
func textAuthors(w io.Writer, s results.Suite) {
	if len(s.Arms) == 0 || s.Arms[0].Authors == nil {
		return
	}
	table := term.Table{{"arm", "pass_at_1, ours", "by its authors' convention", "their false-done"}}
	for _, a := range s.Arms {
		ours, theirs := a.Metrics[s.Scorer.Deciding()], fmt.Sprintf("%d/%d", a.Authors.Passed, a.Authors.Judged)
		ours.Low = nil
		if a.Authors.Judged > 0 {
			theirs += fmt.Sprintf(" = %.1f%%", 100*float64(a.Authors.Passed)/float64(a.Authors.Judged))
		}
		table.Add(a.Arm, Interval(score.Metric{}, ours, false), theirs, a.Authors.FalseDone)
	}
	fmt.Fprintln(w)
	table.Print(w, "  ")
	fmt.Fprintln(w, "  "+s.Arms[0].Authors.Convention)
}

func mainBreakdown(s results.Suite) string {
	for _, label := range suites.Named(s.Suite).Breakdowns {
		if slices.ContainsFunc(s.Breakdowns, func(b results.Breakdown) bool { return b.By == label }) {
			return label
		}
	}
	return "bucket"
}

// shown returns the metrics to print that some arm or difference has, headlines first.
func shown(s results.Suite, all bool) []score.Metric {
	first := s.Scorer.Shown()
	order := slices.Concat(first, s.Scorer.Headline)
	rank := func(m score.Metric) uint { return uint(slices.Index(order, m.Name)) }
	metrics := slices.DeleteFunc(slices.Clone(s.Scorer.Metrics), func(m score.Metric) bool {
		measured := slices.ContainsFunc(s.Arms, func(a results.Arm) bool { return a.Metrics[m.Name].N > 0 }) ||
			slices.ContainsFunc(s.Differences, func(d results.Difference) bool { return d.Metrics[m.Name].N > 0 })
		return !measured || (!all && !slices.Contains(first, m.Name))
	})
	slices.SortStableFunc(metrics, func(a, b score.Metric) int { return cmp.Compare(rank(a), rank(b)) })
	return metrics
}

// metricTable leaves out a row that would have no value.
func metricTable(arms []results.Arm, differences []results.Difference, metrics []score.Metric) term.Table {
	table := term.Table{append([]string{"arm"}, score.Names(metrics)...)}
	add := func(name string, values map[string]results.Value, difference bool) {
		if !slices.ContainsFunc(metrics, func(m score.Metric) bool { return values[m.Name].N > 0 }) {
			return
		}
		row := []string{name}
		for _, m := range metrics {
			row = append(row, Interval(m, values[m.Name], difference))
		}
		table = append(table, row)
	}
	for _, a := range arms {
		add(a.Arm, a.Metrics, false)
	}
	for _, d := range differences {
		add("Δ "+Pair(d), d.Metrics, true)
	}
	return table
}

// textQuantiles gives the times and tokens of a typical rollout, and of a slow one.
func textQuantiles(w io.Writer, s results.Suite, metrics []score.Metric) {
	for group := range slices.Chunk(slices.DeleteFunc(slices.Clone(metrics), func(m score.Metric) bool { return !m.HasQuantiles() }), 4) {
		table := term.Table{append([]string{"median / P95"}, score.Names(group)...)}
		for _, a := range s.Arms {
			row, measured := []string{a.Arm}, false
			for _, m := range group {
				text := "–"
				if v := a.Metrics[m.Name]; v.Median != nil {
					digits := results.Digits(results.Value{Value: *v.P95})
					text, measured = fmt.Sprintf("%.*f / %.*f", digits, *v.Median, digits, *v.P95), true
				}
				row = append(row, text)
			}
			if measured {
				table = append(table, row)
			}
		}
		table.Print(w, "  ")
		fmt.Fprintln(w)
	}
}

func jobTable(s results.Suite) term.Table {
	table := term.Table{{"arm", "planned", "scored", "lost", "skipped", "pending", "reused", "version"}}
	for _, a := range s.Arms {
		j := a.Jobs
		table.Add(a.Arm, j.Planned, j.Scored, j.Lost, j.Skipped, j.Pending, j.Reused, a.Version)
	}
	return table
}

// textMissing says why jobs have no answer, and how much that could matter.
func textMissing(w io.Writer, s results.Suite) {
	for _, line := range reasons(s) {
		fmt.Fprintf(w, "  %s\n", term.Line(line))
	}
	deciding := s.Scorer.Deciding()
	for _, a := range s.Arms {
		if b, ok := a.WithLost[deciding]; ok {
			fmt.Fprintf(w, "  %s: whatever its %ss had scored, %s would be from %.1f%% to %.1f%%\n",
				term.Line(a.Arm), results.MissingNoun(a), deciding, 100*b.Low, 100*b.High)
		}
	}
	for i, d := range s.Differences {
		if b, ok := d.WithLost[deciding]; ok && d.Metrics[deciding].N > 0 {
			fmt.Fprintf(w, "  Δ %s − %s: whatever the %ss had scored, from %+.1f to %+.1f points\n",
				term.Line(d.Arm), term.Line(d.Baseline), results.MissingNoun(s.Arms[s.BaselineOf(i+1)], s.Arms[i+1]), 100*b.Low, 100*b.High)
		}
	}
}

// textConclusions ends a suite with what its comparisons come to.
func textConclusions(w io.Writer, s results.Suite, full bool) {
	for i, c := range Conclusions(s) {
		if c.Summary != "" && crowded(s, full) {
			c.Sentence = ""
		}
		if i == 0 {
			fmt.Fprintln(w)
		}
		lead := "  → "
		for _, line := range append([]string{c.Summary, c.Sentence}, c.Warnings...) {
			if line != "" {
				fmt.Fprintln(w, lead+term.Line(line))
				lead = "    "
			}
		}
	}
}

func breakdownTable(s results.Suite, b results.Breakdown, m score.Metric) term.Table {
	table := term.Table{{m.Name + " by " + b.By, "tasks"}}
	for _, a := range s.Arms {
		table[0] = append(table[0], a.Arm)
	}
	for _, g := range b.Groups {
		row := []any{g.Value, g.Tasks}
		for _, a := range g.Arms {
			value := a.Metrics[m.Name]
			value.Low, value.High = nil, nil
			row = append(row, Interval(m, value, false))
		}
		table.Add(row...)
	}
	return table
}

// Interval writes a value with its interval: a share in percent, and a difference of shares in points.
func Interval(m score.Metric, v results.Value, difference bool) string {
	if v.N == 0 {
		return "–"
	}
	scale, digits, unit := 100.0, 1, "%"
	if m.Kind == score.Amount {
		scale, digits, unit = 1, results.Digits(v), ""
	}
	format := "%.*f"
	if difference {
		format, unit = "%+.*f", ""
	}
	text := fmt.Sprintf(format, digits, v.Value*scale) + unit
	if v.Low == nil {
		return text
	}
	text += fmt.Sprintf(" (%.*f to %.*f)", digits, *v.Low*scale, digits, *v.High*scale)
	if difference && v.Decided() {
		text += " *"
	}
	return text
}
