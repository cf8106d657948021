package agent

import (
	"context"
	"time"
)

// warmUp leaves the servers, which have just connected, the time that the arm asks for. The gateway is
// holding the first request meanwhile, so the rollout's clock stands still and the watchdog sees no silence.
func (s *segment) warmUp(ctx context.Context) error {
	if s.agent.WarmUpMs == 0 {
		return nil
	}
	wait := time.Duration(s.agent.WarmUpMs) * time.Millisecond
	s.Attempt.Logf("the servers have %s to warm up", wait)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(wait):
		return nil
	}
}
