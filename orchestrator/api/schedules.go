package api

import (
	"context"
	"slices"

	"go.uber.org/zap"

	"assay/internal/ledger"
	"assay/orchestrator/plan"
	"assay/orchestrator/schedule"
	"assay/proto"
)

// NewSchedule is a plan with the times at which the fleet is to run it.
type NewSchedule struct {
	schedule.Request
	Plan *proto.Plan `json:"plan"`
}

// ScheduleRef names a schedule.
type ScheduleRef struct {
	Name string `path:"schedule" json:"-"`
}

// The operations on schedules.
var (
	Schedules = define("GET /schedules", "List the schedules", func(ctx context.Context, s *Service, _ None) ([]ledger.Schedule, error) {
		return s.Ledger.Schedules(ctx)
	})
	AddSchedule    = define("POST /schedules", "Run a compiled sweep at the times of a cron expression", addSchedule)
	RemoveSchedule = define("DELETE /schedules/{schedule}", "Remove a schedule, and keep its runs", func(
		ctx context.Context, s *Service, in ScheduleRef,
	) (None, error) {
		return None{}, s.Ledger.RemoveSchedule(ctx, in.Name)
	})
)

func addSchedule(ctx context.Context, s *Service, in NewSchedule) (none ledger.Schedule, err error) {
	if err := plan.Validate(in.Plan); err != nil {
		return none, err
	}
	if err := s.Ledger.RequireBlobs(ctx, plan.Blobs(in.Plan)); err != nil {
		return none, err
	}
	now, err := s.Ledger.Now(ctx)
	if err != nil {
		return none, err
	}
	if err := schedule.Add(ctx, s.Ledger, now, in.Request, in.Plan); err != nil {
		return none, err
	}
	s.Log.Info("schedule added", zap.String("schedule", in.Name), zap.String("sweep", in.Plan.Name))
	schedules, err := s.Ledger.Schedules(ctx)
	if at := slices.IndexFunc(schedules, func(s ledger.Schedule) bool { return s.Name == in.Name }); at >= 0 {
		return schedules[at], nil
	}
	return none, err
}
