// Package schedule starts sweeps on the fleet at the times that cron expressions name.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"assay/internal/fault"
	"assay/internal/ledger"
	"assay/internal/panics"
	"assay/internal/retry"
	"assay/orchestrator"
	"assay/proto"
)

// Request asks for a schedule.
type Request struct {
	Name string `json:"schedule"`
	Cron string `json:"cron"`
	Zone string `json:"time_zone"`
	// Replace lets it take the place of another with its name.
	Replace bool `json:"replace,omitempty"`
}

// CheckName refuses what cannot name a schedule.
func CheckName(name string) error {
	if !ledger.IsBaselineName(name) {
		return fault.Inputf("%q cannot name a schedule: %s", name, ledger.BaselineNames)
	}
	return nil
}

// Check refuses a bad request, and returns the times of a good one.
func (r Request) Check() (Times, error) {
	if err := CheckName(r.Name); err != nil {
		return Times{}, fmt.Errorf("%w; choose one with --name", err)
	}
	return Parse(r.Cron, r.Zone)
}

// Add stores a schedule for a shipped plan. Its first tick is the first after now.
func Add(ctx context.Context, l *ledger.Ledger, now time.Time, r Request, p *proto.Plan) error {
	times, err := r.Check()
	if err != nil {
		return err
	}
	s := ledger.Schedule{Name: r.Name, Cron: strings.Join(strings.Fields(r.Cron), " "), Zone: r.Zone, Next: times.Next(now)}
	return l.AddSchedule(ctx, s, p, r.Replace)
}

// Ticker starts the runs that are due. Any number may work on one ledger.
type Ticker struct {
	Ledger *ledger.Ledger
	Log    *zap.Logger
}

const (
	pollEvery    = 2 * time.Second
	startTimeout = 10 * time.Minute
)

// Run ticks by Postgres's clock until ctx ends. It outlasts outages.
func (t Ticker) Run(ctx context.Context) {
	retry.Streak{What: "starting scheduled runs", Say: retry.Warn(t.Log)}.Poll(ctx, pollEvery, func() error {
		limited, cancel := context.WithTimeout(ctx, startTimeout)
		defer cancel()
		now, err := t.Ledger.Now(limited)
		if err != nil {
			return err
		}
		return t.StartDue(limited, now)
	})
}

// StartDue takes one tick of each schedule that is due, however many were missed.
func (t Ticker) StartDue(ctx context.Context, now time.Time) error {
	schedules, err := t.Ledger.Schedules(ctx)
	for _, s := range schedules {
		if s.Next.After(now) {
			continue
		}
		if failure := panics.Catch(func() error { return t.tick(ctx, s, now) }); failure != nil {
			err = errors.Join(err, fmt.Errorf("schedule %s: %w", s.Name, failure))
		}
	}
	return err
}

func (t Ticker) tick(ctx context.Context, s ledger.Schedule, now time.Time) error {
	times, err := Parse(s.Cron, s.Zone)
	if err != nil {
		return err
	}
	next := times.Next(now)
	if next.IsZero() { // which would be due for ever
		return errors.New("it has no tick in the next five years")
	}
	p, err := t.Ledger.SchedulePlan(ctx, s.Name)
	if err != nil {
		return err
	}
	run, err := orchestrator.RunApart(ctx, t.Ledger, p)
	if err != nil {
		return err
	}
	started, err := t.Ledger.Tick(ctx, s, next, run)
	if started {
		t.Log.Info("started a scheduled run", zap.String("schedule", s.Name), zap.String("run", run.ID), zap.Time("tick", s.Next))
	}
	return err
}
