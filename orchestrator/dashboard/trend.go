package dashboard

import (
	"context"
	"html/template"
	"net/http"
	"net/url"
	"slices"

	"assay/internal/ledger"
	"assay/results"
	"assay/results/page"
)

const trendRuns = 30

type trendData struct {
	choice
	// Runs are those that have the suite, oldest first.
	Runs              []trendRun
	Arms, Differences []template.HTML
	// Mixed says that the runs were not all asked from the same corpus.
	Mixed bool
}

type trendRun struct {
	*results.Scorecard
	Suite results.Suite
	// Changed says what its arms ran with that they did not in the run before.
	Changed []string
}

func changesSince(earlier, now results.Suite) (changed []string) {
	for _, arm := range now.Arms {
		if i := earlier.ArmIndex(arm.Arm); i >= 0 {
			for _, change := range arm.ChangesSince(earlier.Arms[i]) {
				changed = append(changed, arm.Arm+"'s "+change.Name)
			}
		}
	}
	return changed
}

// summary is a scorecard without what grows with its tasks.
func (s *server) summary(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
	return s.summaries.get(ctx, s.Ledger, run.ID, func(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
		card, err := s.card(ctx, run)
		if err != nil {
			return nil, err
		}
		summary := *card
		summary.Suites = nil
		for _, suite := range card.Suites {
			summary.Suites = append(summary.Suites, results.Suite{
				Name: suite.Name, Tasks: suite.Tasks, Arms: suite.Arms, Differences: suite.Differences, Scorer: suite.Scorer,
			})
		}
		return &summary, nil
	})
}

// trend follows the run's arms over the newest runs of its sweep. Rehearsals and measurements never share a plot.
func (s *server) trend(r *http.Request, run ledger.Run) (*view, error) {
	own, err := s.summary(r.Context(), run)
	if err != nil {
		return nil, err
	}
	data := &trendData{}
	v := &view{Template: "trend", Title: "Trend", Data: data}
	data.choice, err = choose(r, own.Suites)
	if err != nil || data.Suite == nil {
		return v, err
	}
	runs, err := s.Ledger.RunsBefore(r.Context(), "", run.Name, trendRuns)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(runs, func(other ledger.Run) bool { return other.ID == run.ID }) {
		runs = append(runs, run)
	}
	for _, other := range slices.Backward(runs) {
		if other.Rehearsal != run.Rehearsal {
			continue
		}
		card, err := s.summary(r.Context(), other)
		if err != nil {
			return nil, err
		}
		if suite := card.SuiteNamed(data.Suite.Name); suite != nil {
			next := trendRun{Scorecard: card, Suite: *suite}
			if len(data.Runs) > 0 {
				next.Changed = changesSince(data.Runs[len(data.Runs)-1].Suite, next.Suite)
			}
			data.Runs, data.Mixed = append(data.Runs, next), data.Mixed || card.CorpusHash != own.CorpusHash
		}
	}
	return v, data.draw()
}

func (t *trendData) draw() (err error) {
	var arms, differences []page.Plot
	for i, arm := range t.Suite.Arms {
		arms = append(arms, t.plot(arm.Arm, i, func(s results.Suite) map[string]results.Value {
			if n := s.ArmIndex(arm.Arm); n >= 0 {
				return s.Arms[n].Metrics
			}
			return nil
		}))
		if i == 0 {
			continue
		}
		baseline := t.Suite.Arms[t.Suite.BaselineOf(i)].Arm
		differences = append(differences, t.plot(arm.Arm+" − "+baseline, i, func(s results.Suite) map[string]results.Value {
			if n := slices.IndexFunc(s.Differences, func(d results.Difference) bool { return d.Arm == arm.Arm && d.Baseline == baseline }); n >= 0 {
				return s.Differences[n].Metrics
			}
			return nil
		}))
	}
	t.Arms, err = onOneScale(arms, false)
	if err == nil {
		t.Differences, err = onOneScale(differences, true)
	}
	return err
}

// plot has a row for each run.
func (t *trendData) plot(caption string, series int, metrics func(results.Suite) map[string]results.Value) page.Plot {
	p := page.Plot{Caption: caption, Metric: t.Metric}
	for _, run := range t.Runs {
		label := run.CreatedAt.Local().Format("2 Jan 15:04")
		if !run.Complete() {
			label += " †"
		}
		if len(run.Changed) > 0 {
			label += " ‡"
		}
		p.Points = append(p.Points, page.Point{
			Label: label, Link: "/runs/" + url.PathEscape(run.Run), Value: metrics(run.Suite)[t.Metric.Name], Series: series,
		})
	}
	return p
}

func onOneScale(plots []page.Plot, difference bool) (drawn []template.HTML, err error) {
	var span []results.Value
	for _, p := range plots {
		for _, point := range p.Points {
			span = append(span, point.Value)
		}
	}
	for _, p := range plots {
		p.Span, p.Difference = span, difference
		html, err := p.HTML()
		if err != nil {
			return nil, err
		}
		drawn = append(drawn, html)
	}
	return drawn, nil
}
