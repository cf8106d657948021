package dashboard

import (
	"context"
	"net/http"

	"assay/internal/ledger"
	"assay/results"
	"assay/results/page"
)

const runsPerPage = 50

func (s *server) runs(r *http.Request) (*view, error) {
	var data struct {
		Sweep, Older string
		Paged        bool
		Runs         []standing
	}
	data.Sweep, data.Paged = param(r, "sweep"), param(r, "before") != ""
	runs, err := s.Ledger.RunsBefore(r.Context(), param(r, "before"), data.Sweep, runsPerPage+1)
	if err != nil {
		return nil, err
	}
	if len(runs) > runsPerPage {
		runs = runs[:runsPerPage]
		data.Older = with(r.URL, "before", runs[runsPerPage-1].ID)
	}
	for _, run := range runs {
		st, err := s.standing(r.Context(), run)
		if err != nil {
			return nil, err
		}
		data.Runs = append(data.Runs, st)
	}
	return &view{Template: "runs", Title: "Runs", Live: !data.Paged, Data: data}, nil
}

func (s *server) card(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
	return s.cards.get(ctx, s.Ledger, run.ID, func(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
		return results.Load(ctx, s.Ledger, run)
	})
}

func (s *server) brief(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
	return s.briefs.get(ctx, s.Ledger, run.ID, func(ctx context.Context, run ledger.Run) (*results.Scorecard, error) {
		return results.Summarize(ctx, s.Ledger, run)
	})
}

// weigh counts a scorecard's jobs, and what even an empty one takes.
func weigh(card *results.Scorecard) int {
	jobs := keptJobs / 100
	for _, suite := range card.Suites {
		for _, arm := range suite.Arms {
			jobs += arm.Jobs.Planned
		}
	}
	return jobs
}

func (s *server) scorecard(r *http.Request, run ledger.Run) (*view, error) {
	card, err := s.brief(r.Context(), run)
	if err != nil {
		return nil, err
	}
	fragment, err := page.Fragment(card)
	return &view{Template: "scorecard", Title: "Scorecard", Data: fragment}, err
}
