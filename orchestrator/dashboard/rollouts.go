package dashboard

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/results"
)

// The choices of the filter for tools, besides the tools themselves.
const (
	anyTool = "any tool"
	noTool  = "no tool"
)

type rolloutsData struct {
	choice
	paging
	Arm, Verdict, Reason, Tool, Sort      string
	Arms, Verdicts, Reasons, Tools, Sorts []string
	Rows                                  []rolloutRow
}

type rolloutRow struct {
	*results.Row
	*results.CellJob
	Arm string
}

// sortKeys are what the rollouts can be sorted by, the largest first.
var sortKeys = map[string]func(results.Result) *float64{
	"cost":  func(r results.Result) *float64 { return r.USD },
	"turns": func(r results.Result) *float64 { return r.Turns },
	"time":  func(r results.Result) *float64 { return r.ElapsedMS },
}

func (s *server) rollouts(r *http.Request, run ledger.Run) (*view, error) {
	card, err := s.card(r.Context(), run)
	if err != nil {
		return nil, err
	}
	d := &rolloutsData{Verdict: param(r, "verdict"), Reason: param(r, "reason"), Tool: param(r, "tool"), Sort: param(r, "sort"),
		Verdicts: results.RolloutVerdicts, Sorts: slices.Sorted(maps.Keys(sortKeys))}
	if err := cmp.Or(oneOf("verdict", d.Verdict, d.Verdicts), oneOf("sort", d.Sort, d.Sorts)); err != nil {
		return nil, err
	}
	v := &view{Template: "rollouts", Title: "Rollouts", Data: d}
	d.choice, err = choose(r, card.Suites)
	if err != nil || d.Suite == nil {
		return v, err
	}
	d.Arms, d.Arm = chooseArm(r, d.Suite)
	found := d.find()
	if key := sortKeys[d.Sort]; key != nil {
		none := new(-1.0)
		slices.SortStableFunc(found, func(a, b rolloutRow) int {
			return cmp.Compare(*cmp.Or(key(b.Result()), none), *cmp.Or(key(a.Result()), none))
		})
	}
	d.Rows, d.paging, err = paginate(r, found)
	return v, err
}

// find returns the rollouts that pass the filters, and notes the reasons and tools of all.
func (d *rolloutsData) find() (found []rolloutRow) {
	reasons, tools := map[string]bool{d.Reason: true}, map[string]bool{}
	for _, row := range d.Suite.Rows {
		for _, cell := range row.Cells {
			for i, job := range cell.Jobs {
				reasons[job.Result().Reason] = true
				for _, tool := range job.Result().Tools {
					tools[tool] = true
				}
				if cmp.Or(d.Arm, cell.Arm) == cell.Arm && d.passes(job) {
					found = append(found, rolloutRow{row, &cell.Jobs[i], cell.Arm})
				}
			}
		}
	}
	delete(reasons, "")
	d.Reasons = slices.Sorted(maps.Keys(reasons))
	if d.Tool != "" || slices.ContainsFunc(d.Suite.Arms, func(a results.Arm) bool { return a.Use != nil }) {
		d.Tools = append([]string{anyTool, noTool}, slices.Sorted(maps.Keys(tools))...)
	}
	return found
}

func (d *rolloutsData) passes(job results.CellJob) bool {
	r := job.Result()
	// Of a rollout without an answer, it is not known what it used.
	used := d.Tool == "" || slices.Contains(r.Tools, d.Tool) || (d.Tool == anyTool && len(r.Tools) > 0) ||
		(d.Tool == noTool && len(r.Tools) == 0 && job.Use != nil)
	return used && cmp.Or(d.Verdict, r.Verdict) == r.Verdict && cmp.Or(d.Reason, r.Reason) == r.Reason
}

// Cells writes a rollout's score, cost, turns and time.
func (d *rolloutsData) Cells(r results.Result) []string {
	write := func(value *float64, format func(float64) string) string {
		if value == nil {
			return "–"
		}
		return format(*value)
	}
	return []string{
		write(r.Score, func(v float64) string { return figure(d.deciding, v) }), write(r.USD, dollars),
		write(r.Turns, func(v float64) string { return thousands(int(v)) }),
		write(r.ElapsedMS, func(v float64) string { return milliseconds(int64(v)) }),
	}
}

// Used lists the tools that gave the rollout a real answer.
func (r rolloutRow) Used() string { return strings.Join(r.Result().Tools, ", ") }
