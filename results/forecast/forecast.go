// Package forecast says from earlier runs what a plan will take, and what it can decide.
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
	"assay/suites"
)

// Forecast is for the jobs that are left to run. A figure is nil unless earlier runs speak for all of them.
type Forecast struct {
	// Seconds is the time on Slots slots, and USD what the model will cost.
	Seconds *float64 `json:"seconds"`
	Slots   int      `json:"slots"`
	USD     *float64 `json:"usd"`
	// Runs are those that the time and cost go by, and Unknown the jobs that none of them had.
	Runs       []string     `json:"runs"`
	Unknown    []string     `json:"unknown"`
	Detectable []Detectable `json:"detectable"`
	// Lines say all this in words.
	Lines []string `json:"lines"`
}

// Of forecasts a plan whose jobs stand as counted, and which would call the model at the endpoints.
func Of(ctx context.Context, l *ledger.Ledger, p *proto.Plan, counts []ledger.Count, slots int, endpoints ...string) (*Forecast, error) {
	h, err := loadHistory(ctx, l, endpoints)
	if err != nil {
		return nil, err
	}
	f := &Forecast{Slots: slots, Runs: []string{}, Unknown: []string{}, Detectable: []Detectable{}}
	if err := f.addEffort(ctx, h, p, counts); err != nil {
		return nil, err
	}
	for _, s := range p.Suites {
		if err := f.addDetectable(ctx, h, s); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Forecast) addEffort(ctx context.Context, h *history, p *proto.Plan, counts []ledger.Count) error {
	var ms, longest, usd float64
	unpriced := false
	for _, c := range counts {
		if c.Status != ledger.StatusPending && c.Status != ledger.StatusRunning {
			continue
		}
		suite := p.Suites[slices.IndexFunc(p.Suites, func(s *proto.Suite) bool { return s.Name == c.Suite })]
		effort, run, err := h.effort(ctx, suite, c.Step, c.Arm)
		if err != nil {
			return err
		}
		if run == "" {
			f.Unknown = appendNew(f.Unknown, jobsOf(c))
			unpriced = unpriced || c.Step == proto.StepAssess || (suites.ArmNamed(suite, c.Arm).GetAgent() != nil && c.Step != proto.StepGrade)
			continue
		}
		ms, usd, longest, f.Runs = ms+effort.MS*float64(c.Jobs), usd+effort.USD*float64(c.Jobs), max(longest, effort.MS), appendNew(f.Runs, run)
	}
	took := time.Duration(max(ms/float64(f.Slots), longest)) * time.Millisecond
	from := "going by " + strings.Join(f.Runs, ", ")
	switch onSlots := fmt.Sprintf("%s on %s, %s", roughly(took), term.Count(f.Slots, "slot"), from); {
	case len(f.Unknown) == 0 && len(f.Runs) == 0:
		f.Seconds = new(0.0)
		f.sayf("Time: nothing is left to run.")
	case len(f.Unknown) == 0:
		f.Seconds = new(took.Seconds())
		f.sayf("Time: about %s.", onSlots)
	case len(f.Runs) == 0:
		f.sayf("Time: unknown, with no earlier run of these suites and arms to go by.")
	default:
		f.sayf("Time: more than %s. There is no earlier run to go by for %s.", onSlots, strings.Join(f.Unknown, ", "))
	}
	if !unpriced {
		f.USD = &usd
	}
	switch {
	case p.PaidArm() == nil:
	case unpriced && usd == 0:
		f.sayf("Cost: unknown, with no earlier paid run of these suites, arms and models to go by.")
	case unpriced:
		f.sayf("Cost: more than $%.2f, which is for the arms that have an earlier paid run.", usd)
	case usd == 0:
		f.sayf("Cost: nothing, since the rollouts above are reused or skipped.")
	default:
		f.sayf("Cost: about $%.2f for the rollouts that are left.", usd)
	}
	if budget := p.Budget.GetUsd(); budget > 0 && usd > budget {
		f.sayf("That is over the budget of $%.2f, at which the run would pause.", budget)
	}
	return nil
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
