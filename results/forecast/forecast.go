// Package forecast says what a plan will take and what it can decide, from earlier runs or else from its limits and assumptions.
package forecast

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"assay/internal/ledger"
	"assay/internal/term"
	"assay/proto"
)

// Forecast is for the jobs that are left to run.
type Forecast struct {
	// Seconds is the time on Slots slots, and USD what the model will cost. Each is nil unless earlier runs speak for all the jobs.
	Seconds *float64 `json:"seconds"`
	Slots   int      `json:"slots"`
	USD     *float64 `json:"usd"`
	// Ceiling needs no earlier run.
	Ceiling Ceiling `json:"ceiling"`
	// ReusedUSD is the part of the budget that is spent already. OverBudget says so if the rest is unlikely to be enough.
	ReusedUSD  float64 `json:"reused_usd"`
	OverBudget string  `json:"over_budget,omitempty"`
	// Runs are those that the time and cost go by, and Unknown the jobs that none of them had.
	Runs       []string     `json:"runs"`
	Unknown    []string     `json:"unknown"`
	Detectable []Detectable `json:"detectable"`
	// Lines say all this but OverBudget in words.
	Lines []string `json:"lines"`
}

// For forecasts a plan that stands as the outlook says, and which would call the model at the endpoints.
func For(ctx context.Context, l *ledger.Ledger, p *proto.Plan, outlook ledger.Outlook, slots int, endpoints []string) (*Forecast, error) {
	h, err := loadHistory(ctx, l, endpoints)
	if err != nil {
		return nil, err
	}
	f := &Forecast{Slots: slots, ReusedUSD: outlook.Spent, Runs: []string{}, Unknown: []string{}, Detectable: []Detectable{}}
	if err := f.addEffort(ctx, h, p, outlook.Counts); err != nil {
		return nil, err
	}
	for _, s := range p.Suites {
		if err := f.addDetectable(ctx, h, s); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Of is [For] a plan that has spent nothing.
//
// Deprecated: Use [For].
func Of(ctx context.Context, l *ledger.Ledger, p *proto.Plan, counts []ledger.Count, slots int, endpoints ...string) (*Forecast, error) {
	return For(ctx, l, p, ledger.Outlook{Counts: counts}, slots, endpoints)
}

func (f *Forecast) addEffort(ctx context.Context, h *history, p *proto.Plan, counts []ledger.Count) error {
	var ms, longest, usd float64
	var allowed limits
	unpriced := false
	for _, c := range counts {
		if c.Status != ledger.StatusPending && c.Status != ledger.StatusRunning {
			continue
		}
		suite := p.Suites[slices.IndexFunc(p.Suites, func(s *proto.Suite) bool { return s.Name == c.Suite })]
		paid := allowed.add(c, suite, p.Budget)
		effort, run, err := h.effort(ctx, suite, c.Step, c.Arm)
		if err != nil {
			return err
		}
		if run == "" {
			f.Unknown, unpriced = appendNew(f.Unknown, jobsOf(c)), unpriced || paid
			continue
		}
		ms, usd, longest, f.Runs = ms+effort.MS*float64(c.Jobs), usd+effort.USD*float64(c.Jobs), max(longest, effort.MS), appendNew(f.Runs, run)
	}
	f.Ceiling = allowed.ceiling(f.Slots, max(0, p.Budget.GetUsd()-f.ReusedUSD))
	f.sayTime(time.Duration(max(ms/float64(f.Slots), longest)) * time.Millisecond)
	if !unpriced {
		f.USD = &usd
	}
	if p.PaidArm() != nil {
		f.sayCost(usd, p.Budget.GetUsd(), allowed)
	}
	return nil
}

func (f *Forecast) sayTime(took time.Duration) {
	slots := term.Count(f.Slots, "slot")
	switch onSlots := fmt.Sprintf("%s on %s, going by %s", roughly(took), slots, strings.Join(f.Runs, ", ")); {
	case len(f.Unknown) == 0 && len(f.Runs) == 0:
		f.Seconds = new(0.0)
		f.sayf("Time: nothing is left to run.")
	case len(f.Unknown) == 0:
		f.Seconds = new(took.Seconds())
		f.sayf("Time: about %s.", onSlots)
	case len(f.Runs) > 0:
		f.sayf("Time: more than %s. There is no earlier run to go by for %s.", onSlots, strings.Join(f.Unknown, ", "))
	case f.Ceiling.Seconds == 0:
		f.sayf("Time: unknown, with no earlier run of these suites and arms to go by.")
	}
	if f.Seconds == nil && f.Ceiling.Seconds > 0 {
		f.sayf("Time: at most %s on %s if every answer reaches its timeout, plus any checkouts, indexes, builds and grading.",
			roughly(time.Duration(f.Ceiling.Seconds)*time.Second), slots)
	}
}

// sayCost takes what the rollouts that have an earlier run will cost.
func (f *Forecast) sayCost(usd, budget float64, allowed limits) {
	switch {
	case allowed.paid == 0:
		f.sayf("Cost: nothing, since the rollouts above are reused or skipped.")
		return
	case f.USD != nil && f.ReusedUSD > 0:
		f.sayf("Cost: about $%.2f for the rollouts that are left, and $%.2f with those that are reused.", usd, usd+f.ReusedUSD)
	case f.USD != nil:
		f.sayf("Cost: about $%.2f for the rollouts that are left.", usd)
	case usd > 0:
		f.sayf("Cost: more than $%.2f, which is for the arms that have an earlier paid run.", usd)
	}
	if f.USD == nil {
		f.sayf("%s", allowed.sentence(f.Ceiling))
	}
	if usd+f.ReusedUSD <= budget && f.ReusedUSD < budget {
		return
	}
	about, parts := "about", ""
	if f.USD == nil {
		about = "more than"
	}
	if f.ReusedUSD > 0 {
		parts = fmt.Sprintf(", of which $%.2f is for rollouts that it reuses", f.ReusedUSD)
	}
	f.OverBudget = fmt.Sprintf("The run needs %s $%.2f%s. That is over the budget of $%.2f, at which it would pause; raise budget.usd.",
		about, usd+f.ReusedUSD, parts, budget)
}

func jobsOf(c ledger.Count) string { return strings.TrimSpace(c.Arm+" "+c.Step) + " in " + c.Suite }

// AddMeasured says how long a suite's verifications will take by the times that its corpus gives, unless an earlier run says.
func (f *Forecast) AddMeasured(suite string, seconds []float64, counts []ledger.Count) {
	left := ledger.TallyOf(slices.DeleteFunc(slices.Clone(counts), func(c ledger.Count) bool {
		return c.Suite != suite || c.Step != proto.StepVerify || !slices.Contains(f.Unknown, jobsOf(c))
	})).Left()
	if left == 0 || len(seconds) == 0 {
		return
	}
	mean := stat.Mean(seconds, nil)
	took := time.Duration(max(mean*float64(left)/float64(f.Slots), mean) * float64(time.Second))
	f.Lines = slices.Insert(f.Lines, 1, fmt.Sprintf("Verifying %s of %s takes about %s on %s, going by the corpus's verify_seconds.",
		term.Count(left, "task"), suite, roughly(took), term.Count(f.Slots, "slot")))
}

func (f *Forecast) sayf(format string, args ...any) {
	f.Lines = append(f.Lines, fmt.Sprintf(format, args...))
}

func roughly(d time.Duration) string {
	switch {
	case d < 90*time.Second:
		return fmt.Sprintf("%.0f s", max(1, d.Seconds()))
	case d < 90*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.1f h", d.Hours())
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
