package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// Preview says what a run would do, without keeping it. The run is created and admitted with the
// given probes in a transaction that is rolled back, so that a preview and a run cannot disagree.
func (s RunStore) Preview(ctx context.Context, r NewRun, probes map[string]*proto.Probe) ([]Count, error) {
	return s.preview(ctx, r.ID, probes, func(tx pgx.Tx) error { return createRun(ctx, tx, r) })
}

// PreviewContinued is [RunStore.Preview] for what [RunStore.Continue] would do with a run that nobody works on.
func (s RunStore) PreviewContinued(ctx context.Context, run string, probes map[string]*proto.Probe) ([]Count, error) {
	return s.preview(ctx, run, probes, func(tx pgx.Tx) error { return reopen(ctx, tx, run, "resume", nil) })
}

func (s RunStore) preview(ctx context.Context, run string, probes map[string]*proto.Probe, start func(pgx.Tx) error) ([]Count, error) {
	tx, err := s.pool.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback(context.WithoutCancel(ctx)) }()
	if err := start(tx); err != nil {
		return nil, err
	}
	for digest, p := range probes {
		if p.Problem != "" {
			err = transitions.SkipToolset(ctx, tx,
				jobsql.SkipToolsetParams{Run: run, Toolset: digest, Reason: proto.ReasonToolAbsent, Detail: p.Problem})
		} else {
			_, err = tx.Exec(ctx, pinToolset, run, digest, p.Pin(), proto.Encode(p), p.Endpoint)
		}
		if err != nil {
			return nil, err
		}
	}
	for moved := true; moved; {
		moved, err = admit(ctx, tx, run)
		if err != nil {
			return nil, err
		}
	}
	return counts(ctx, tx, run)
}
