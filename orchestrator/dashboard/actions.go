package dashboard

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/orchestrator/api"
	"assay/proto"
)

// act changes the run that the path names, and sends the browser to its progress.
func (s *server) act(do func(*http.Request, ledger.Run) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		run, err := s.Ledger.FindRun(r.Context(), r.PathValue("run"))
		if err == nil {
			err = do(r, run)
		}
		if err != nil {
			s.fail(w, r, err)
			return
		}
		http.Redirect(w, r, "/runs/"+url.PathEscape(run.ID)+"/progress", http.StatusSeeOther)
	}
}

func (s *server) cancel(r *http.Request, run ledger.Run) error {
	_, err := api.Cancel.Call(r.Context(), s.service, api.RunRef{Run: run.ID})
	return err
}

func (s *server) resume(r *http.Request, run ledger.Run) error { return s.reopen(r, run, nil) }

func (s *server) retry(r *http.Request, run ledger.Run) error {
	lost, err := s.Ledger.Lost(r.Context(), run.ID)
	if err != nil {
		return err
	}
	if len(lost) == 0 {
		return fault.Inputf("run %s has no lost jobs, so there is nothing to retry", run.ID)
	}
	jobs := make([]int64, len(lost))
	for i, job := range lost {
		jobs[i] = job.ID
	}
	return s.reopen(r, run, jobs)
}

func (s *server) reopen(r *http.Request, run ledger.Run, retry []int64) error {
	budget, err := s.newBudget(r, run)
	if err != nil {
		return err
	}
	return s.Revive(r.Context(), run, func(ctx context.Context) error {
		_, err := api.Resume.Call(ctx, s.service, api.Resumption{RunRef: api.RunRef{Run: run.ID}, Retry: retry, Budget: budget})
		return err
	})
}

// newBudget is nil if the form has none, and the run can do without.
func (s *server) newBudget(r *http.Request, run ledger.Run) (*float64, error) {
	account, err := s.Ledger.Account(r.Context(), run.ID)
	given := r.PostFormValue("budget")
	if err != nil || (given == "" && (run.Reason != proto.ReasonBudgetSpent || !account.Empty())) {
		return nil, err
	}
	usd, err := strconv.ParseFloat(given, 64)
	if err != nil || usd <= account.Spent {
		return nil, fault.Inputf("the new budget includes the $%.2f that the run has spent, so it must be a number above that, not %q",
			account.Spent, given)
	}
	return &usd, nil
}
