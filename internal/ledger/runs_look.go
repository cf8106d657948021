package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"assay/internal/ledger/jobsql"
	"assay/proto"
)

// StoreLook stores a suite's n-th look, counted from 0, unless that has been taken. In the same transaction it releases
// the next look's jobs or, after a final look, skips all that are held and closes the suite.
func (s RunStore) StoreLook(ctx context.Context, run string, suite, n int, look *proto.Look) error {
	return wrap("store the look", s.inTx(ctx, func(tx pgx.Tx) error {
		var b pgx.Batch
		err := amend(ctx, tx, run, func(p *proto.Plan) {
			stopping := p.Suites[suite].Stopping
			if len(stopping.Taken()) != n {
				return
			}
			stopping.Looks[n] = look
			if !look.Final {
				queue(&b, transitions.ReleaseJobs, jobsql.ReleaseJobsParams{Run: run, Suite: int32(suite), Tasks: stopping.Looks[n+1].Tasks})
				return
			}
			detail := fmt.Sprintf("the suite stopped after %d of its %d %ss", look.Units, stopping.Units, stopping.Unit)
			queue(&b, transitions.SkipHeldJobs,
				jobsql.SkipHeldJobsParams{Run: run, Suite: int32(suite), Reason: proto.ReasonStoppedEarly, Detail: detail})
			b.Queue(`UPDATE suites SET open = false WHERE run = $1 AND n = $2`, run, suite)
		})
		if err != nil {
			return err
		}
		return tx.SendBatch(ctx, &b).Close()
	}))
}
