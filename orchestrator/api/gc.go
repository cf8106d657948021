package api

import (
	"context"

	"go.uber.org/zap"

	"assay/internal/ledger"
)

// Collect is `assay gc`.
var Collect = define("POST /gc", "Remove old artifacts, superseded checkpoints and unused blobs",
	func(ctx context.Context, s *Service, in ledger.Collection) (none ledger.Collected, err error) {
		now, err := s.Ledger.Now(ctx)
		if err != nil {
			return none, err
		}
		done, err := s.Ledger.Collect(ctx, now, in)
		if !in.DryRun {
			s.Log.Info("collected", zap.Int("runs", len(done.Runs)), zap.Int("blobs", done.Blobs), zap.Int64("bytes", done.Bytes), zap.Error(err))
		}
		return done, err
	})
