package dashboard

import (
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
	// Mixed names the suite's conditions that are not the same in all of them.
	Mixed []string
	// Cut says that the sweep has older runs, and Unpaired that some run did not make one of the comparisons.
	Cut, Unpaired bool
}

type trendRun struct {
	*summary
	Suite    results.Suite
	Standing standing
	// Changed says what its suite and its arms ran with that they did not in the run before.
	Changed []string
}

func changesSince(earlier, now results.Suite) (changed []string) {
	for n, arm := range now.Arms {
		i := earlier.ArmIndex(arm.Arm)
		if i < 0 {
			continue
		}
		for _, change := range arm.ChangesSince(earlier.Arms[i]) {
			changed = append(changed, arm.Arm+"'s "+change.Name)
		}
		if n > 0 && earlier.Arms[earlier.BaselineOf(i)].Arm != now.Arms[now.BaselineOf(n)].Arm {
			changed = append(changed, arm.Arm+"'s baseline")
		}
	}
	return changed
}

// add appends a newer run.
func (t *trendData) add(next trendRun) {
	if len(t.Runs) > 0 {
		last := t.Runs[len(t.Runs)-1]
		changed := next.conditions[t.Suite.Name].changedSince(last.conditions[t.Suite.Name])
		t.Mixed = slices.Compact(slices.Sorted(slices.Values(append(t.Mixed, changed...))))
		next.Changed = slices.Concat(changed, changesSince(last.Suite, next.Suite))
	}
	t.Runs = append(t.Runs, next)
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
	runs, err := s.Ledger.RunsBefore(r.Context(), "", run.Name, trendRuns+1)
	if err != nil {
		return nil, err
	}
	data.Cut, runs = len(runs) > trendRuns, runs[:min(len(runs), trendRuns)]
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
		st, err := s.standing(r.Context(), other)
		if err != nil {
			return nil, err
		}
		if suite := card.SuiteNamed(data.Suite.Name); suite != nil {
			data.add(trendRun{summary: card, Suite: *suite, Standing: st})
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
			t.Unpaired = true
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
		label := run.CreatedAt.Local().Format("2 Jan ") + run.Run[max(len(run.Run)-6, 0):] // The end of an id is its random part.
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
