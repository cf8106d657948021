package orchestrator

import (
	"context"

	"assay/internal/ledger"
	"assay/proto"
)

// RunApart drafts a run for the fleet that continues no other, and that no later submission continues.
func RunApart(ctx context.Context, l *ledger.Ledger, p *proto.Plan) (ledger.NewRun, error) {
	run, err := newRun(ctx, l, p)
	run.Identity = run.ID
	return run, err
}
