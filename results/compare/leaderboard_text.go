package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results/report"
)

const (
	rankLegend = "An arm's rank is 1 and the number of arms that are decidedly better; = marks a rank that is shared."
	tieLegend  = "Two arms are tied unless their paired difference stands after Holm's correction over all pairs."
)

// Text writes a leaderboard for a terminal; in full, with every pair's difference.
func (l *Leaderboard) Text(w io.Writer, full bool) {
	for _, b := range l.Boards {
		fmt.Fprintf(w, "%s\n\n", term.Line(b.heading()))
		b.entryTable().Print(w, "  ")
		if full && len(b.Pairs) > 0 {
			fmt.Fprintln(w)
			b.pairTable().Print(w, "  ")
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, rankLegend)
	fmt.Fprintln(w, tieLegend)
	if full {
		fmt.Fprintln(w, report.StarLegend)
	}
	for _, note := range l.Notes {
		fmt.Fprintln(w, term.Line(note))
	}
}

func (b Board) heading() string {
	text := b.Name + " · " + term.Count(b.Shared, "shared task")
	if b.LeftOut > 0 {
		text += fmt.Sprintf(" (%d more that not every arm answered)", b.LeftOut)
	}
	return text
}

func (b Board) entryTable() term.Table {
	table := term.Table{{"rank", "arm", b.Metric, "run", "tied with"}}
	for _, e := range b.Entries {
		rank := fmt.Sprint(e.Rank)
		if slices.ContainsFunc(b.Entries, func(other Entry) bool { return other.Rank == e.Rank && other.Name != e.Name }) {
			rank += "="
		}
		table.Add(rank, e.Name, report.Interval(b.metric, e.Value, false), e.Run, cmp.Or(strings.Join(e.TiedWith, ", "), "–"))
	}
	return table
}

func (b Board) pairTable() term.Table {
	table := term.Table{{"pair", "difference", "adjusted p", ""}}
	for _, d := range b.Pairs {
		p, verdict := "–", "decided"
		if d.Difference.PAdjusted != nil {
			p = fmt.Sprintf("%.2g", *d.Difference.PAdjusted)
		}
		if d.Unearned {
			verdict = "tied: unearned"
		} else if d.Tied {
			verdict = "tied"
		}
		table.Add(d.Entry+" − "+d.Above, report.Interval(b.metric, d.Difference, true), p, verdict)
	}
	return table
}
