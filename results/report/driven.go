package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
)

// rehearsalMark stands in the headings of a rehearsal, so that no part of it is taken for a measurement.
func rehearsalMark(rehearsal bool) string {
	if rehearsal {
		return " · REHEARSAL"
	}
	return ""
}

// dollars keeps the digits of a sum below a dollar.
func dollars(usd float64) string {
	if usd > 0 && usd < 1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// crowded reports whether a suite has so many agents that its text keeps to what bears on success and cost.
func crowded(s results.Suite, full bool) bool { return !full && s.Scorer.Agentic && len(s.Arms) > 4 }

var digits = regexp.MustCompile(`\d+`)

// briefNotes lets the first of a crowded suite's notes stand for those that say the same of other arms.
func briefNotes(s results.Suite, full bool) (notes []string) {
	if !crowded(s, full) {
		return s.Notes
	}
	var names, shapes []string
	for _, a := range slices.SortedFunc(slices.Values(s.Arms), func(a, b results.Arm) int { return len(b.Arm) - len(a.Arm) }) {
		names = append(names, a.Arm, "")
	}
	anonymous, alike := strings.NewReplacer(names...), map[string]int{}
	for _, note := range s.Notes {
		shape := digits.ReplaceAllString(anonymous.Replace(note), "")
		if alike[shape] == 0 {
			notes, shapes = append(notes, note), append(shapes, shape)
		}
		alike[shape]++
	}
	for i, shape := range shapes {
		if alike[shape] > 1 {
			notes[i] += fmt.Sprintf(" --full has %s like this.", term.Count(alike[shape]-1, "more note"))
		}
	}
	return notes
}

// agentTable is the brief account of a suite of agents: its jobs, its spend and its failures in one table.
func agentTable(s results.Suite) term.Table {
	table := term.Table{{"arm", "model", "scored", "reused", "spent", "failed by"}}
	for _, a := range s.Arms {
		model, spent := "–", "–"
		if a.Driven != nil {
			model, spent = a.Model, dollars(a.Spent)
		}
		table.Add(a.Arm, model, fmt.Sprint(a.Jobs.Scored, " of ", a.Jobs.Planned), a.Jobs.Reused, spent, cmp.Or(failures(a), "–"))
	}
	return table
}

// textDriven accounts for the arms that a model drives.
func textDriven(w io.Writer, s results.Suite) {
	table := term.Table{{"arm", "model", "spent", "resumed", "restarted"}}
	for _, a := range s.Arms {
		if a.Driven != nil {
			table.Add(a.Arm, a.Model, dollars(a.Spent), a.Resumed, a.Restarted)
		}
	}
	if len(table) > 1 {
		fmt.Fprintln(w)
		table.Print(w, "  ")
	}
}

func sessionRows(table *term.Table, j *results.Job) {
	if s := j.Session; s != nil {
		text := s.Model
		if s.Limit == proto.LimitRefusal {
			text += ", which refused to go on"
		} else if s.Limit != "" {
			text += ", stopped by its limit on " + s.Limit
		}
		if s.Resumes+s.Restarts > 0 {
			text += fmt.Sprintf(", %s and %s", term.Count(s.Resumes, "resume"), term.Count(s.Restarts, "restart"))
		}
		table.Add("model", text)
	}
	if j.Spent > 0 {
		table.Add("spent", dollars(j.Spent)+" in all attempts")
	}
	if j.Rehearsal {
		table.Add("rehearsal", results.RehearsalNote)
	}
}
