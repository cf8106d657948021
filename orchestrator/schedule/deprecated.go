package schedule

import (
	"context"
	"time"
)

// Pass calls StartDue.
//
// Deprecated: Use [Ticker.StartDue].
func (t Ticker) Pass(ctx context.Context, now time.Time) error { return t.StartDue(ctx, now) }
