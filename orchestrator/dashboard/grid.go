package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/results"
	"assay/results/score"
)

const tasksPerPage = 50

// statusFailed picks the scored rollouts that have the worst score on the deciding metric.
const statusFailed = "failed"

var statuses = []string{statusFailed, "scored", "lost", "skipped", ledger.StatusPending}

// choice is the suite and the metric that a URL asks for, and the others that it could.
type choice struct {
	Suite           *results.Suite
	Metric          score.Metric
	Suites, Metrics []string

	deciding score.Metric
}

// choose has no Suite if no suite of the run has arms and metrics. A metric that the suite lacks gives way
// to the deciding one, since a form that changes the suite still names the metric of the last.
func choose(r *http.Request, suites []results.Suite) (c choice, err error) {
	wanted := param(r, "suite")
	for i, suite := range suites {
		if len(suite.Arms) == 0 || len(suite.Scorer.Headline) == 0 {
			continue
		}
		c.Suites = append(c.Suites, suite.Name)
		if c.Suite == nil && (wanted == "" || wanted == suite.Name) {
			c.Suite = &suites[i]
		}
	}
	if c.Suite == nil {
		if wanted != "" {
			err = fmt.Errorf("suite %q %w among those of the run that compare arms", wanted, ledger.ErrNotFound)
		}
		return c, err
	}
	for _, m := range c.Suite.Scorer.Metrics {
		deciding := m.Name == c.Suite.Scorer.Headline[0]
		if deciding {
			c.deciding = m
		} else if !slices.ContainsFunc(c.Suite.Arms, func(a results.Arm) bool { return a.Metrics[m.Name].N > 0 }) {
			continue
		}
		c.Metrics = append(c.Metrics, m.Name)
		if m.Name == param(r, "metric") || (deciding && c.Metric.Name == "") {
			c.Metric = m
		}
	}
	return c, nil
}

type filter struct {
	Repo, Status, Text string
	Disagree           bool
}

type gridData struct {
	choice
	filter
	Repos, Statuses []string
	Rows            []gridRow
	// First and Last number the page's rows among the Found.
	First, Last, Found int
	Previous, Next     string
}

type gridRow struct {
	results.Row
	Cells []gridCell
	// Pair is the rollouts to set side by side, if there are two arms.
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
		Statuses: statuses, filter: filter{param(r, "repo"), param(r, "status"), strings.TrimSpace(param(r, "q")), param(r, "disagree") == "1"},
	}
	if data.Status != "" && !slices.Contains(statuses, data.Status) {
		return nil, fault.Inputf("status must be one of %s, not %q", strings.Join(statuses, ", "), data.Status)
	}
	number, err := strconv.Atoi(cmp.Or(param(r, "page"), "1"))
	if err != nil || number < 1 {
		return nil, fault.Inputf("page must be a number from 1, not %q", param(r, "page"))
	}
	v := &view{Template: "tasks", Title: "Tasks", Data: data}
	data.choice, err = choose(r, card.Suites)
	if err != nil || data.Suite == nil {
		return v, err
	}
	found := data.find()
	last := max(len(found)-1, 0)/tasksPerPage + 1
	number = min(number, last)
	if number > 1 {
		data.Previous = with(r.URL, "page", strconv.Itoa(number-1))
	}
	if number < last {
		data.Next = with(r.URL, "page", strconv.Itoa(number+1))
	}
	data.First, data.Last, data.Found = (number-1)*tasksPerPage+1, min(number*tasksPerPage, len(found)), len(found)
	for _, row := range found[data.First-1 : data.Last] {
		data.Rows = append(data.Rows, show(data.Suite, row, data.Metric))
	}
	return v, nil
}

// find returns the rows that pass the filter, and notes the repositories of all.
func (g *gridData) find() (found []*results.Row) {
	repos, text := map[string]bool{}, strings.ToLower(g.Text)
	for _, row := range g.Suite.Rows {
		repos[row.Repo] = true
		switch {
		case g.Repo != "" && row.Repo != g.Repo:
		case g.Status != "" && !g.hasStatus(row):
		case g.Disagree && dissenter(row, g.Metric.Name) < 0:
		case text != "" && !strings.Contains(strings.ToLower(row.Task+"\n"+row.Title), text):
		default:
			found = append(found, row)
		}
	}
	g.Repos = slices.Sorted(maps.Keys(repos))
	return found
}

func (g *gridData) hasStatus(row *results.Row) bool {
	return slices.ContainsFunc(row.Cells, func(c results.Cell) bool {
		return slices.ContainsFunc(c.Jobs, func(j results.CellJob) bool { return j.Status == g.Status || g.Tone(j) == g.Status })
	})
}

var worst = map[score.Direction]float64{score.Higher: 0, score.Lower: 1}

// Tone is a rollout's status, or "failed".
func (g *gridData) Tone(j results.CellJob) string {
	if value, judged := worst[g.deciding.Better]; judged && g.deciding.Kind != score.Amount && j.Value != nil && *j.Value == value {
		return statusFailed
	}
	return j.Status
}

// dissenter returns the arm that is furthest from the first one with a value, or -1 if all that have one agree.
func dissenter(row *results.Row, metric string) int {
	arm, first, widest := -1, math.NaN(), 1e-9
	for i := range row.Cells {
		if value, ok := row.Cells[i].Mean(metric); ok && math.IsNaN(first) {
			first = value
		} else if ok && math.Abs(value-first) > widest {
			arm, widest = i, math.Abs(value-first)
		}
	}
	return arm
}

func show(s *results.Suite, row *results.Row, m score.Metric) gridRow {
	shown := gridRow{Row: *row}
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
	if len(row.Cells) > 1 {
		arm := max(dissenter(row, m.Name), 1)
		shown.Pair = contrast(row.Cells[s.BaselineOf(arm)].Jobs, row.Cells[arm].Jobs)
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
