package dashboard

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"assay/internal/ledger"
	"assay/results"
	"assay/results/report"
	"assay/results/score"
)

// statusFailed picks the scored rollouts that have the worst score on the deciding metric.
const statusFailed = "failed"

var statuses = []string{statusFailed, "scored", "lost", "skipped", ledger.StatusPending}

type filter struct {
	Repo, Status, Text string
	Disagree           bool
	// Arm narrows Status and Versus, which is "worse" or "better" than the baseline, to one arm.
	Arm, Versus string
	// Sort is the arm by whose difference the rows are ordered, with "-" before it for the largest first.
	Sort string
}

var directions = []string{results.Worse, results.Better}

type gridData struct {
	choice
	filter
	Repos, Statuses, Arms, Directions []string
	Differences                       []gridColumn
	Rows                              []gridRow
	// Query is passed to the pages of rollouts, which lead back here.
	Query string
	paging
}

type gridRow struct {
	results.Row
	Cells []gridCell
	// Differences are those of the arms after the first.
	Differences []gridDifference
}

// gridColumn heads an arm's differences from its baseline.
type gridColumn struct {
	Arm, Baseline string
	// Order is "ascending" or "descending" if the rows are sorted by it. Link sorts them, or turns them around.
	Order, Link string
}

type gridDifference struct {
	// Direction is "worse", "better" or empty.
	Arm, Text, Direction string
	// Pair is the rollouts to set side by side, the baseline's first.
	Pair []int64
}

type gridCell struct {
	results.Cell
	Text string
	// Heat is 1 to 5 for a share or a rate, and 0 for anything else.
	Heat int
}

func (s *server) grid(r *http.Request, run ledger.Run) (*view, error) {
	card, err := s.card(r.Context(), run)
	if err != nil {
		return nil, err
	}
	data := &gridData{
		Statuses: statuses, Directions: directions, Query: r.URL.Query().Encode(),
		filter: filter{Repo: param(r, "repo"), Status: param(r, "status"), Text: strings.TrimSpace(param(r, "q")),
			Disagree: param(r, "disagree") == "1", Versus: param(r, "versus"), Sort: param(r, "sort")},
	}
	if err := cmp.Or(oneOf("status", data.Status, statuses), oneOf("versus", data.Versus, directions)); err != nil {
		return nil, err
	}
	v := &view{Template: "tasks", Title: "Tasks", Data: data}
	data.choice, err = choose(r, card.Suites)
	if err != nil || data.Suite == nil {
		return v, err
	}
	data.Arms, data.Arm = chooseArm(r, data.Suite)
	found := data.find()
	data.sort(r.URL, found)
	found, data.paging, err = paginate(r, found)
	for _, row := range found {
		data.Rows = append(data.Rows, data.show(row))
	}
	return v, err
}

// find returns the rows that pass the filter, and notes the repositories of all.
func (g *gridData) find() (found []*results.Row) {
	repos, text := map[string]bool{}, strings.ToLower(g.Text)
	for _, row := range g.Suite.Rows {
		repos[row.Repo] = true
		switch {
		case g.Repo != "" && row.Repo != g.Repo:
		case g.Status+g.Versus != "" && !g.hasArm(row):
		case g.Disagree && agree(row, g.Metric.Name):
		case text != "" && !strings.Contains(strings.ToLower(row.Task+"\n"+row.Title), text):
		default:
			found = append(found, row)
		}
	}
	g.Repos = slices.Sorted(maps.Keys(repos))
	return found
}

// hasArm reports whether one arm passes all the filters for arms.
func (g *gridData) hasArm(row *results.Row) bool {
	hasStatus := func(j results.CellJob) bool { return g.Status == "" || j.Status == g.Status || g.Tone(j) == g.Status }
	for arm, c := range row.Cells {
		difference, _ := g.difference(row, arm)
		if (g.Arm == "" || g.Arm == c.Arm) && (g.Versus == "" || g.Versus == g.direction(difference)) && slices.ContainsFunc(c.Jobs, hasStatus) {
			return true
		}
	}
	return false
}

// difference is an arm's mean less its baseline's, if both have one.
func (g *gridData) difference(row *results.Row, arm int) (float64, bool) {
	own, answered := row.Cells[arm].Mean(g.Metric.Name)
	base, both := row.Cells[g.Suite.BaselineOf(arm)].Mean(g.Metric.Name)
	if !answered || !both || math.Abs(own-base) < negligible {
		return 0, answered && both
	}
	return own - base, true
}

const negligible = 1e-9

func (g *gridData) direction(difference float64) string {
	return map[int]string{-1: results.Worse, 1: results.Better}[cmp.Compare(float64(g.Metric.Better)*difference, 0)]
}

// sort heads the columns of differences, and orders the rows by the chosen one. Rows without a difference come last.
func (g *gridData) sort(u *url.URL, rows []*results.Row) {
	for arm := 1; arm < len(g.Arms); arm++ {
		name := g.Arms[arm]
		column, sign := gridColumn{Arm: name, Baseline: g.Arms[g.Suite.BaselineOf(arm)], Link: with(u, "sort", name, "page", "1")}, 0.0
		switch g.Sort {
		case name:
			column.Order, column.Link, sign = "ascending", with(u, "sort", "-"+name, "page", "1"), 1
		case "-" + name:
			column.Order, sign = "descending", -1
		}
		g.Differences = append(g.Differences, column)
		key := func(row *results.Row) float64 {
			if difference, ok := g.difference(row, arm); ok {
				return sign * difference
			}
			return math.Inf(1)
		}
		if sign != 0 {
			slices.SortStableFunc(rows, func(a, b *results.Row) int { return cmp.Compare(key(a), key(b)) })
		}
	}
}

var worst = map[score.Direction]float64{score.Higher: 0, score.Lower: 1}

// Tone is a rollout's status, or "failed".
func (g *gridData) Tone(j results.CellJob) string {
	if value, judged := worst[g.deciding.Better]; judged && g.deciding.Kind != score.Amount && j.Value != nil && *j.Value == value {
		return statusFailed
	}
	return j.Status
}

// agree reports whether all the arms that have a mean have the same.
func agree(row *results.Row, metric string) bool {
	low, high := math.Inf(1), math.Inf(-1)
	for i := range row.Cells {
		if value, ok := row.Cells[i].Mean(metric); ok {
			low, high = min(low, value), max(high, value)
		}
	}
	return high-low < negligible
}

func (g *gridData) show(row *results.Row) gridRow {
	shown, m := gridRow{Row: *row}, g.Metric
	for _, cell := range row.Cells {
		c := gridCell{Cell: cell, Text: "–"}
		if value, ok := cell.Mean(m.Name); ok {
			c.Text = figure(m, value)
			if m.Kind != score.Amount {
				c.Heat = 1 + int(math.Ceil(4*value))
			}
		}
		shown.Cells = append(shown.Cells, c)
	}
	for arm := 1; arm < len(row.Cells); arm++ {
		d := gridDifference{Arm: g.Arms[arm], Text: "–", Pair: contrast(row.Cells[g.Suite.BaselineOf(arm)].Jobs, row.Cells[arm].Jobs)}
		if difference, ok := g.difference(row, arm); ok {
			d.Text, d.Direction = strings.Replace(report.Number(m, difference, true), "-", "−", 1), g.direction(difference)
			if difference == 0 {
				d.Text = "0"
			}
		}
		shown.Differences = append(shown.Differences, d)
	}
	return shown
}

// contrast picks a rollout of each arm, and two that scored differently if there are any.
func contrast(left, right []results.CellJob) []int64 {
	for _, a := range left {
		for _, b := range right {
			if a.Value != nil && b.Value != nil && *a.Value != *b.Value {
				return []int64{a.Job, b.Job}
			}
		}
	}
	if len(left) == 0 || len(right) == 0 {
		return nil
	}
	return []int64{left[0].Job, right[0].Job}
}
