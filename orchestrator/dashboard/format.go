package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/internal/transcript"
	"assay/results"
	"assay/results/report"
	"assay/results/score"
)

// Templates pass users' text through line, brief, failure or text, which spell out the control characters
// that could reorder what is around them. Escaping is html/template's.
var functions = template.FuncMap{
	"line":    term.Line,
	"brief":   func(n int, s string) string { return term.Brief(s, n) },
	"failure": func(s string) string { return term.Failure(s, 300) },
	"text":    func(n int, s string) string { return term.Block(clip(n, strings.TrimRight(s, "\r\n"))) },
	"count": func(n int, noun string) string {
		return thousands(n) + strings.TrimPrefix(term.Count(n, noun), strconv.Itoa(n))
	},
	"number":   thousands,
	"dollars":  dollars,
	"duration": duration,
	"ms":       milliseconds,
	"when":     when,
	"minus":    func(a, b int) int { return a - b },
	"bar":      bar,
	"unit":     report.Unit,
	"edit":     editOf,
	"waiting":  report.Waiting,
	"gist":     gist,
	"options":  func(values []string, chosen string) any { return map[string]any{"Values": values, "Chosen": chosen} },

	"rehearsalNote": func() string { return results.RehearsalNote },
	"trendRuns":     func() int { return trendRuns },
	"stalledAfter":  func() time.Duration { return stalledAfter },
}

// clip keeps both ends of a text of more than n bytes, since a build's verdict comes last.
func clip(n int, s string) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n… %s bytes left out …\n%s", s[:n/2], thousands(len(s)-n), s[len(s)-n/2:]), "")
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func when(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04 MST") }

func dollars(usd float64) string { return fmt.Sprintf("$%.2f", usd) }

func milliseconds(ms int64) string { return duration(time.Duration(ms) * time.Millisecond) }

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 10*time.Minute && d%time.Minute >= time.Second:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

func figure(m score.Metric, value float64) string {
	if m.Kind == score.Amount && value == math.Trunc(value) {
		return thousands(int(value))
	}
	return report.Interval(m, results.Value{Value: value, N: 1}, false)
}

// segment is a part of a progress bar, in percent.
type segment struct {
	Status       string
	Start, Width float64
}

func bar(t ledger.Tally) (segments []segment) {
	start := 0.0
	for i, jobs := range []int{t.Scored, t.Lost, t.Skipped, t.Running} {
		if jobs > 0 {
			width := 100 * float64(jobs) / float64(t.Planned)
			segments = append(segments, segment{[]string{"scored", "lost", "skipped", "running"}[i], start, width})
			start += width
		}
	}
	return segments
}

// gist is the argument that says most about a call.
func gist(c *transcript.Call) string {
	return cmp.Or(c.Target, c.Arg("command"), c.Arg("file_path"), c.Arg("pattern"), string(c.Input))
}
