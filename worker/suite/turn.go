package suite

import "context"

// allTurns is more than any worker's jobs and probes at once.
const allTurns = 1 << 30

// turn waits until work may start, in the order of arrival, and returns what ends its turn.
// Timed work waits for all else to end, idle sessions too, and all else waits for it.
func (r *Runner) turn(ctx context.Context, alone bool) (end func(), err error) {
	turns := int64(1)
	if alone {
		turns = allTurns
	}
	if err := r.turns.Acquire(ctx, turns); err != nil {
		return nil, err
	}
	if alone {
		r.worker.Tools.Close()
	}
	return func() { r.turns.Release(turns) }, nil
}
