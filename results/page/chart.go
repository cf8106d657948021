package page

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/report"
	"assay/results/score"
)

// Chart is an SVG image for a README. It paints its own background, so it can be read on a page of any colour.
type Chart struct {
	Title, Footer string
	// Marks are the warnings, such as "Rehearsal", without which it must not be shown.
	Marks  []string
	Blocks []Block
}

// Block is up to two plots side by side, which have the same rows.
type Block struct {
	Heading string
	// Notes go under the rows' labels.
	Notes []string
	Plots []Plot
}

// ChartLegend explains a chart of differences.
const ChartLegend = "Paired differences with their intervals. A filled dot is a significant one."

// ChartMetrics returns the deciding metric and the cost, which are all that a chart shows.
func ChartMetrics(scorer score.Scorer, deciding string) []score.Metric {
	return []score.Metric{scorer.Metric(deciding), scorer.Metric(score.CostUSD)}
}

// Models continues a heading with the models that drive some arms.
func Models(arms []results.Arm) (text string) {
	var models []string
	for _, a := range arms {
		if a.Driven != nil && !slices.Contains(models, a.Model) {
			models, text = append(models, a.Model), text+" · "+a.Model
		}
	}
	return text
}

// ChartOf draws each suite's differences or, where it has one arm, that arm's own values.
func ChartOf(card *results.Scorecard) Chart {
	c := Chart{Title: card.Name, Footer: "Means with their intervals."}
	for _, w := range report.Warnings(card) {
		c.Marks = append(c.Marks, w.Label)
	}
	for _, s := range card.Suites {
		b := Block{Heading: report.Scope(s) + Models(s.Arms)}
		if s.Name != s.Suite {
			b.Heading = s.Name + ": " + b.Heading
		}
		for _, d := range s.Differences {
			note := "against " + term.Brief(d.Baseline, 24)
			if d.Conclusion != nil {
				note += ": " + strings.ReplaceAll(d.Conclusion.Verdict, "_", " ")
			}
			c.Footer, b.Notes = ChartLegend, append(b.Notes, note)
		}
		for _, m := range ChartMetrics(s.Scorer, s.Scorer.Deciding()) {
			p := Plot{Metric: m, Difference: len(s.Differences) > 0}
			for _, d := range s.Differences {
				p.Points = append(p.Points, Point{Label: d.Arm, Value: d.Metrics[m.Name]})
			}
			if len(s.Arms) == 1 {
				p.Points = []Point{{Label: s.Arms[0].Arm, Value: s.Arms[0].Metrics[m.Name]}}
			}
			b.Plots = append(b.Plots, p)
		}
		if relative, ok := relativeCosts(s); ok {
			b.Plots[1] = relative
		}
		c.Blocks = append(c.Blocks, b)
	}
	c.Footer += " Assay run " + card.Run + ", " + card.CreatedAt.Format("2 January 2006")
	return c
}

// relativeCosts has the costs as the verdicts give them, in percent of the baseline's, if every comparison has that figure.
func relativeCosts(s results.Suite) (Plot, bool) {
	p := Plot{Metric: score.Metric{Name: score.CostUSD, Kind: score.Share, Better: score.Lower}, Difference: true}
	for _, d := range s.Differences {
		if d.Conclusion == nil || d.Conclusion.Cost == nil || d.Conclusion.Cost.Ratio == nil {
			return p, false
		}
		cost := d.Conclusion.Cost
		v := results.Value{Value: cost.Ratio.Value - 1, N: cost.Ratio.N, Alpha: cost.Ratio.Alpha}
		if cost.Ratio.Low != nil {
			v.Low, v.High = new(*cost.Ratio.Low-1), new(*cost.Ratio.High-1)
		}
		if cost.Verdict == results.Less || cost.Verdict == results.More {
			v.P = d.Metrics[score.CostUSD].P
		}
		p.Points = append(p.Points, Point{Label: d.Arm, Value: v})
	}
	return p, !p.empty()
}

// The chart's measures, in pixels. A letter is about as wide as letterWidth, since the reader's font is not known.
const (
	chartWidth, margin, gutter, rowHeight = 840, 24, 44, 42
	letterWidth, longestLabel             = 7, 50
)

type chartBlock struct {
	Heading      string
	Y            int
	Labels       []chartLabel
	Panels       []chartPanel
	Rows, Height int
}

type chartLabel struct {
	Text, Note string
	Y          int
}

type chartPanel struct {
	drawing
	X, Width int
	Marks    []chartMark
}

type chartMark struct {
	mark
	Y int
	// TextAt is over the dot, but far enough from the panel's ends for the text to fit.
	TextAt string
}

// Write writes the image.
func (c Chart) Write(w io.Writer) error {
	var blocks []chartBlock
	y := 52
	marks := strings.ToUpper(strings.Join(c.Marks, " · "))
	if marks != "" {
		y += 22
	}
	for _, b := range c.Blocks {
		laid := b.layOut(y)
		blocks, y = append(blocks, laid), y+laid.Height
	}
	image, err := render("chart", map[string]any{
		"Title": term.Brief(c.Title, 70), "Marks": marks, "Blocks": blocks, "Footer": term.Brief(c.Footer, 145),
		"Width": chartWidth, "Margin": margin, "Height": y + 30, "End": y + 12,
	})
	if err == nil {
		_, err = strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").WriteString(w, string(image)) // XML has no such characters
	}
	return err
}

func (b Block) layOut(y int) chartBlock {
	laid := chartBlock{Heading: term.Brief(b.Heading, 125), Y: y, Height: 30}
	plots := slices.DeleteFunc(slices.Clone(b.Plots), Plot.empty)
	if len(plots) == 0 {
		laid.Heading += " · nothing to plot"
		return laid
	}
	widest := 0
	for i, point := range plots[0].Points {
		label := chartLabel{Text: term.Brief(point.Label, longestLabel), Y: i * rowHeight}
		if i < len(b.Notes) {
			label.Note = term.Brief(b.Notes[i], longestLabel)
		}
		laid.Labels = append(laid.Labels, label)
		widest = max(widest, term.Width(label.Text)*(letterWidth+1), term.Width(label.Note)*(letterWidth-1))
	}
	laid.Rows = len(laid.Labels) * rowHeight
	laid.Height = laid.Rows + 108
	left := margin + min(widest, chartWidth/3) + gutter/2
	each := (chartWidth - left - margin + gutter - 12) / len(plots)
	for i, p := range plots {
		panel, a := chartPanel{drawing: p.draw(), X: left + i*each, Width: each - gutter}, p.axis()
		panel.Caption = cmp.Or(map[string]string{score.PassAt1: "Tasks solved", score.CostUSD: "Cost per rollout"}[p.Metric.Name], p.Metric.Name)
		if p.Metric.Name == score.CostUSD && p.Metric.Kind == score.Share {
			panel.Unit = "%"
		}
		edge := 100 * 78 / float64(panel.Width)
		for n, m := range panel.Rows {
			at := min(max(a.place(m.Value.Value), edge), 100-edge)
			panel.Marks = append(panel.Marks, chartMark{m, n * rowHeight, fmt.Sprintf("%.2f%%", at)})
		}
		laid.Panels = append(laid.Panels, panel)
	}
	return laid
}
