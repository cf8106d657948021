package page

import (
	"fmt"
	"slices"

	"assay/internal/term"
	"assay/proto"
	"assay/results"
	"assay/results/report"
)

// gaps says what a suite's missing answers could do to each verdict, and which arms could not be asked.
func gaps(s results.Suite) (lines []string) {
	m := s.Scorer.Metric(s.Scorer.Deciding())
	for _, a := range s.Arms {
		for _, r := range a.Reasons {
			if r.Reason == proto.ReasonToolAbsent {
				lines = append(lines, fmt.Sprintf("%s has %s skipped: %s", a.Arm, term.Count(r.Jobs, "job"), term.Brief(r.Detail, 300)))
			}
		}
	}
	for _, d := range s.Differences {
		b, bounded := d.WithLost[m.Name]
		if !bounded || d.Conclusion == nil {
			continue
		}
		line := fmt.Sprintf("Whatever the missing answers had scored, %s on %s would be from %s to %s points.",
			report.Pair(d), m.Name, report.Number(m, b.Low, true), report.Number(m, b.High, true))
		if d.Conclusion.LostCouldOverturn {
			line += " They could overturn the verdict."
		}
		lines = append(lines, negative.ReplaceAllString(line, "$1−$2"))
	}
	return lines
}

// marksOf leaves out the marks for lost and skipped jobs where only other suites have any.
func marksOf(card *results.Scorecard, s results.Suite, marks []string) []string {
	has := func(class proto.Class, preparing int) bool {
		return (preparing > 0 && (s.Verified != nil || len(s.Rows) == 0)) || slices.ContainsFunc(s.Arms, func(a results.Arm) bool {
			return slices.ContainsFunc(a.Reasons, func(r results.Reason) bool {
				return r.Incomplete() && (preparing > 0 || r.Class == class.Word())
			})
		})
	}
	return slices.DeleteFunc(slices.Clone(marks), func(mark string) bool {
		return (mark == report.JobsLost && !has(proto.Class_CLASS_LOST, card.LostPreparing)) ||
			(mark == report.JobsSkipped && !has(proto.Class_CLASS_SKIPPED, card.SkippedPreparing))
	})
}
