package page

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/results"
	"assay/results/report"
	"assay/results/score"
)

// colours is how many series the stylesheet tells apart.
const colours = 8

// Plot is estimates of one metric with their intervals, a row each, on one axis. It is drawn as a
// table that has every number as text, and that stretches to the width it is given.
type Plot struct {
	Caption string
	Metric  score.Metric
	// Difference centres the axis on a zero line, and says which side is better.
	Difference bool
	Points     []Point
	// Span has further values that the axis must reach, so that plots can share a scale.
	Span []results.Value
}

// Point is a row of a plot.
type Point struct {
	Label string
	// Link, if set, is where the label leads.
	Link  string
	Value results.Value
	// Series picks the colour: an arm's place in its suite.
	Series int
	// Pooled draws a diamond under a rule, and makes the plot a forest plot: the other rows are
	// squares whose area follows their number of tasks.
	Pooled bool
	// Baseline makes the row that of the arm from which the others differ. It has no value.
	Baseline bool
}

// HTML draws the plot. It needs [Stylesheet].
func (p Plot) HTML() (template.HTML, error) { return render("plot", p.draw()) }

// drawing is a plot laid out. Places are percentages of the axis.
type drawing struct {
	Caption, Unit, Left, Right, Level string
	// Wide says that the labels need more room than usual.
	Forest, Wide bool
	// Pooled is where the pooled estimate lies.
	Pooled string
	Ticks  []tick
	Rows   []mark
}

type tick struct {
	At, Label string
	Zero      bool
}

type mark struct {
	Point
	Number, Range, At, Low, High string
	// Name and Variant are the lines of the label, as in "native" and "[agent=codex]".
	Name, Variant string
	// Diamond is the outline of a pooled estimate in a box of 100 by 10.
	Diamond string
	// Side and Corner are a square's size, and its corner's offset from its centre.
	Side, Corner float64
	// Open says that a difference is not decided.
	Open bool
}

var sides = map[score.Direction][2]string{score.Higher: {"← worse", "better →"}, score.Lower: {"← better", "worse →"}}

func (p Plot) draw() drawing {
	a := p.axis()
	d := drawing{Level: p.level(), Caption: p.Caption, Unit: report.Unit(p.Metric, p.Difference)}
	if p.Difference {
		d.Left, d.Right = sides[p.Metric.Better][0], sides[p.Metric.Better][1]
	}
	for i := a.first; i <= a.last; i++ {
		at := float64(i) * a.step
		d.Ticks = append(d.Ticks, tick{a.percent(at), p.tickLabel(at, a), i == 0 && p.Difference})
	}
	most := 1
	for _, point := range p.Points {
		if !point.Pooled {
			most = max(most, point.Value.N)
		}
	}
	for _, point := range p.Points {
		v := point.Value
		m := mark{Point: point, At: a.percent(v.Value), Side: math.Round(max(3, 10*math.Sqrt(float64(v.N)/float64(most))))}
		m.Name = point.Label
		if at := strings.Index(m.Name, "["); at > 0 && strings.HasSuffix(m.Name, "]") {
			m.Name, m.Variant = m.Name[:at], m.Name[at:]
		}
		d.Wide = d.Wide || max(len(m.Name), len(m.Variant)) > 12
		m.Series, m.Corner = point.Series%colours, -m.Side/2
		text, decided := strings.CutSuffix(report.Interval(p.Metric, v, p.Difference), " *")
		m.Number, m.Range, _ = strings.Cut(strings.ReplaceAll(text, "-", "−"), " ")
		m.Open = p.Difference && !decided
		if v.Low != nil {
			m.Low, m.High = a.percent(*v.Low), a.percent(*v.High)
		}
		if point.Pooled && v.N > 0 {
			d.Forest, d.Pooled = true, m.At
			if v.Low != nil {
				m.Diamond = fmt.Sprintf("%.2f,5 %.2f,2 %.2f,5 %.2[2]f,8", a.place(*v.Low), a.place(v.Value), a.place(*v.High))
			}
		}
		d.Rows = append(d.Rows, m)
	}
	return d
}

// axis runs from first to last times step.
type axis struct {
	first, last int
	step        float64
}

func (a axis) place(v float64) float64 {
	return 100 * (v/a.step - float64(a.first)) / float64(a.last-a.first)
}

func (a axis) percent(v float64) string { return fmt.Sprintf("%.2f%%", a.place(v)) }

// axis always includes zero, so that lengths can be compared, and has at most five round ticks.
func (p Plot) axis() axis {
	var low, high float64
	reach := func(v results.Value) {
		low, high = min(low, v.Value), max(high, v.Value)
		if v.Low != nil {
			low, high = min(low, *v.Low), max(high, *v.High)
		}
	}
	for _, point := range p.Points {
		reach(point.Value)
	}
	for _, v := range p.Span {
		reach(v)
	}
	if span := high - low; !(span > 1e-12) || math.IsInf(span, 0) {
		low, high = 0, 1
	}
	if p.Difference {
		high = max(high, -low)
		low = -high
	}
	const slack = 1e-9
	for decade := math.Pow(10, math.Floor(math.Log10((high-low)/4))); ; decade *= 10 {
		for _, round := range []float64{1, 2, 2.5, 5} {
			step := round * decade
			if a := (axis{int(math.Floor(low/step + slack)), int(math.Ceil(high/step - slack)), step}); a.last-a.first <= 4 {
				return a
			}
		}
	}
}

func (p Plot) tickLabel(at float64, a axis) string {
	suffix := ""
	switch reach := a.step * float64(max(a.last, -a.first)); {
	case at == 0:
		return "0"
	case p.Metric.Kind != score.Amount:
		at *= 100
	case reach >= 2e6:
		at, suffix = at/1e6, "M"
	case reach >= 2e3:
		at, suffix = at/1e3, "k"
	}
	label := strconv.FormatFloat(math.Abs(at), 'f', -1, 32) + suffix
	if at < 0 {
		return "−" + label
	} else if p.Difference {
		return "+" + label
	}
	return label
}

// level is that of the plot's intervals. Comparisons that had their verdicts at different looks have several.
func (p Plot) level() string {
	var levels []string
	for _, point := range p.Points {
		if level := results.Confidence(point.Value.Alpha); point.Value.N > 0 && !slices.Contains(levels, level) {
			levels = append(levels, level)
		}
	}
	return cmp.Or(strings.Join(levels, " or "), results.Confidence(0))
}
