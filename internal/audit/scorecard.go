package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/results"
)

// ReadScorecard reads what `assay report --json` printed.
func ReadScorecard(path string) (*results.Scorecard, error) {
	text, err := strict.ReadText(path, strict.MaxInput)
	if err != nil {
		return nil, err
	}
	card := new(results.Scorecard)
	if err := json.Unmarshal(text, card); err != nil || len(card.Suites) == 0 {
		return nil, fault.Inputf("%s is no scorecard; give the JSON that `assay report --json` prints", path)
	}
	return card, nil
}

// CheckScorecard compares a scorecard that was published with the one that the archive's outcomes give.
func (a *Audit) CheckScorecard(published *results.Scorecard) error {
	if published.Run != a.run.ID {
		return fault.Inputf("the scorecard is of run %.100q, and the archive of run %s; give the one that belongs to it", published.Run, a.run.ID)
	}
	claimed, computed, before := figuresOf(published), figuresOf(a.card), len(a.Problems)
	for _, name := range slices.SortedFunc(maps.Keys(claimed), figure.compare) {
		was, is := claimed[name], computed[name]
		x, isNumber := was.(float64)
		y, stillIs := is.(float64)
		if was != is && !(isNumber && stillIs && math.Abs(x-y) <= 1e-9*max(1, math.Abs(y))) {
			a.problem(CheckScorecard, name.Place, "%s is %v in the scorecard, and the archive gives %v", name.what, was, cmp.Or[any](is, "none"))
		}
	}
	a.Figures = len(claimed)
	if len(a.Problems) > before {
		a.note("Another version of Assay may compute a figure in another way. The run was made with version %s.", a.plan.AssayVersion)
	}
	return nil
}

// figure names something that a scorecard says.
type figure struct {
	Place
	what string
}

func (f figure) compare(g figure) int {
	return cmp.Or(cmp.Compare(f.Suite, g.Suite), cmp.Compare(f.Arm, g.Arm), cmp.Compare(f.what, g.what))
}

// figuresOf returns the spend, and the jobs, metrics and verdicts of the arms and of their differences.
func figuresOf(card *results.Scorecard) map[figure]any {
	figures := map[figure]any{}
	add := func(at Place, suffix string, metrics map[string]results.Value) {
		for name, v := range metrics {
			figures[figure{at, name + suffix}] = v.Value
			if v.Low != nil && v.High != nil {
				figures[figure{at, "the low end of " + name + suffix}], figures[figure{at, "the high end of " + name + suffix}] = *v.Low, *v.High
			}
		}
	}
	if card.Account != nil {
		figures[figure{what: "spent_usd"}] = card.Spent
	}
	for _, s := range card.Suites {
		for _, arm := range s.Arms {
			at := Place{Suite: s.Name, Arm: arm.Arm}
			add(at, "", arm.Metrics)
			figures[figure{at, "the count of jobs"}] = fmt.Sprintf("%d scored and %d lost of %d", arm.Jobs.Scored, arm.Jobs.Lost, arm.Jobs.Planned)
		}
		for _, d := range s.Differences {
			at := Place{Suite: s.Name, Arm: d.Arm}
			add(at, " against "+d.Baseline, d.Metrics)
			if d.Conclusion != nil {
				for i, verdict := range verdictsOf(d.Conclusion) {
					if verdict != "" {
						figures[figure{at, "the verdict" + []string{"", " on success", " on cost"}[i] + " against " + d.Baseline}] = verdict
					}
				}
			}
		}
	}
	return figures
}
