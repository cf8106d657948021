package ledger

import (
	"context"

	"assay/proto"
)

// ArmStart is how far the jobs have come in which an arm answers with one toolset. Their gradings are left out.
type ArmStart struct {
	Suite        int
	Arm, Toolset string
	// Paid says that the jobs call the model, and Left that some have yet to end.
	Paid, Left bool
	// Started says that one has an answer, or has come as far as a request to the model.
	Started bool
	// Failure says why one was lost, or skipped for want of its tool.
	Failure string
}

// ArmStarts returns those of a run's suites that pay for a model.
func (l *Ledger) ArmStarts(ctx context.Context, run string) ([]ArmStart, error) {
	return list[ArmStart](ctx, l.pool, `
		SELECT j.suite, j.arm, j.toolset, bool_or(is_paid(j.scope)), bool_or(j.state <> 'done'),
		       bool_or(o.class IS NOT DISTINCT FROM 'scored' OR EXISTS (SELECT FROM spend WHERE job = j.id)),
		       coalesce(min(o.detail) FILTER (WHERE o.class = 'lost' OR o.reason IN ($2, $3)), '')
		FROM jobs j LEFT JOIN outcomes o ON o.job = j.id
		WHERE j.run = $1 AND j.arm <> '' AND j.suite IN (SELECT suite FROM jobs j WHERE j.run = $1 AND is_paid(j.scope))
		  AND NOT EXISTS (SELECT FROM jobs need WHERE need.run = $1 AND need.task = j.task AND need.n = ANY (j.needs) AND need.arm <> '')
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, run, proto.ReasonToolAbsent, ReasonNoWorker)
}
