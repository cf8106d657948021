package webhook

import (
	"context"
	"time"
)

// Pass calls SendDue.
//
// Deprecated: Use [Reporter.SendDue].
func (r *Reporter) Pass(ctx context.Context, now time.Time) error { return r.SendDue(ctx, now) }
