package plan

import (
	"cmp"
	"math/bits"
	"time"

	"assay/proto"
)

// longestFirst orders tasks by the times that they took before, or else by the corpus's, so that a run does not end with one long job.
// Times within a factor of two count as equal, which keeps the seeded order among like tasks.
// The corpus's times do not order the work of a model: a budget that ends early must buy a sample of all repositories, not the slowest.
func longestFirst(took map[string]time.Duration, callsModel bool) func(a, b *proto.Task) int {
	size := func(t *proto.Task) int {
		seconds := took[t.Id].Seconds()
		if seconds == 0 && !callsModel {
			seconds = t.VerifySeconds
		}
		return bits.Len64(uint64(10 * seconds))
	}
	return func(a, b *proto.Task) int { return cmp.Compare(size(b), size(a)) }
}
