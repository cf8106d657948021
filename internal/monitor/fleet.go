package monitor

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"assay/internal/ledger"
)

var (
	ledgerUp   = prometheus.NewDesc("assay_ledger_up", "1 if the ledger answered this scrape.", nil, nil)
	activeRuns = prometheus.NewDesc("assay_active_runs", "Runs whose jobs may start.", nil, nil)
	runJobs    = prometheus.NewDesc("assay_run_jobs", "Jobs of an active run.", []string{"run", "sweep", "status"}, nil)
	runSpent   = prometheus.NewDesc("assay_run_spent_usd", "What an active run has spent.", []string{"run", "sweep"}, nil)
	runBudget  = prometheus.NewDesc("assay_run_budget_usd", "What an active run may spend.", []string{"run", "sweep"}, nil)
	workers    = prometheus.NewDesc("assay_workers", "Live workers.", []string{"state"}, nil)
	slots      = prometheus.NewDesc("assay_slots", "Slots of the workers that take jobs.", nil, nil)
)

// Fleet reads a pool's figures from the ledger at each scrape, so all orchestrators report the same.
type Fleet struct {
	Ledger *ledger.Ledger
	Pool   string
}

// Describe names nothing, so that registering reads nothing.
func (Fleet) Describe(chan<- *prometheus.Desc) {}

// Collect implements [prometheus.Collector].
func (f Fleet) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Second) // within Prometheus's default of 10
	defer cancel()
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	if f.read(ctx, gauge) == nil {
		gauge(ledgerUp, 1)
	} else {
		gauge(ledgerUp, 0)
	}
}

func (f Fleet) read(ctx context.Context, gauge func(*prometheus.Desc, float64, ...string)) error {
	live, err := f.Ledger.Workers(ctx, f.Pool)
	if err != nil {
		return err
	}
	var taking, offered int
	for _, w := range live {
		if w.Resting == "" {
			taking, offered = taking+1, offered+w.Slots
		}
	}
	gauge(workers, float64(taking), "taking")
	gauge(workers, float64(len(live)-taking), "resting")
	gauge(slots, float64(offered))
	runs, err := f.Ledger.ActiveRuns(ctx, f.Pool)
	if err != nil {
		return err
	}
	gauge(activeRuns, float64(len(runs)))
	for _, run := range runs {
		s, err := f.Ledger.Status(ctx, run)
		if err != nil {
			return err
		}
		for status, jobs := range map[string]int{"scored": s.Jobs.Scored, "lost": s.Jobs.Lost, "skipped": s.Jobs.Skipped,
			"running": s.Jobs.Running, "pending": s.Jobs.Pending} {
			gauge(runJobs, float64(jobs), run.ID, run.Name, status)
		}
		if s.Account != nil {
			gauge(runSpent, s.Account.Spent, run.ID, run.Name)
			gauge(runBudget, s.Account.Budget, run.ID, run.Name)
		}
	}
	return nil
}
