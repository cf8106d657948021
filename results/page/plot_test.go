package page

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"regexp"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/results"
	"assay/results/score"
)

func interval(value, low, high float64) results.Value {
	return results.Value{Value: value, Low: &low, High: &high, N: 4}
}

func TestMarksStandWhereTheAxisSays(t *testing.T) {
	share, amount := score.Metric{Kind: score.Share}, score.Metric{Kind: score.Amount}
	for _, c := range []struct {
		metric       score.Metric
		difference   bool
		value        results.Value
		ticks, marks string
	}{
		{share, false, interval(0.5, 0.25, 1), "0 25 50 75 100", "25.00% 50.00% 100.00%"},
		{share, false, interval(0.2, 0.1, 0.3), "0 10 20 30", "33.33% 66.67% 100.00%"},
		{share, true, interval(-0.1, -0.3, 0.1), "−40 −20 0 +20 +40", "12.50% 37.50% 62.50%"},
		{share, true, results.Value{N: 1}, "−100 −50 0 +50 +100", " 50.00% "},
		{amount, false, interval(4500, 3000, 6000), "0 2k 4k 6k", "50.00% 75.00% 100.00%"},
		{amount, false, interval(0.002, 0.001, 0.003), "0 0.001 0.002 0.003", "33.33% 66.67% 100.00%"},
	} {
		d := Plot{Metric: c.metric, Difference: c.difference, Points: []Point{{Value: c.value}}}.draw()
		var ticks []string
		for _, tick := range d.Ticks {
			ticks = append(ticks, tick.Label)
		}
		m := d.Rows[0]
		if got, want := strings.Join(ticks, " ")+"; "+m.Low+" "+m.At+" "+m.High, c.ticks+"; "+c.marks; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAForestPlotNeedsNoInlineStyle(t *testing.T) {
	drawn, err := Plot{Metric: score.Metric{Better: score.Lower}, Difference: true, Points: []Point{
		{Label: "one", Value: interval(0.1, -0.2, 0.4)}, {Label: "unanswered"}, {Label: "all", Value: interval(0.1, 0, 0.2), Pooled: true},
	}}.HTML()
	testenv.Check(t, err)
	text := html.UnescapeString(string(drawn))
	for part, want := range map[string]int{"<rect": 1, `points="50.00,5 62.50,2 75.00,5 62.50,8"`: 1, "← better": 1, "(−20.0 to 40.0)": 1,
		"style": 0, "ZgotmplZ": 0} {
		if strings.Count(text, part) != want {
			t.Errorf("want %d of %q in:\n%s", want, part, text)
		}
	}
}

func TestTheFilesPolicyAllowsItsOwnStylesheet(t *testing.T) {
	var file strings.Builder
	testenv.Check(t, Write(&file, &results.Scorecard{}))
	digest := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(file.String())[1]))
	if want := "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"; !strings.Contains(html.UnescapeString(file.String()), want) {
		t.Errorf("the policy lacks %s", want)
	}
}
