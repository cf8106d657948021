package worker

import (
	"io/fs"
	"math"

	"assay/worker/sandbox"
)

// memory is a machine's, in bytes. It is zero where the system does not tell.
type memory struct{ total, available int64 }

// readMemory reads the machine's figures, not a container's: job containers run beside the worker's, not in it.
func readMemory(root fs.FS) memory {
	text, _ := fs.ReadFile(root, "proc/meminfo")
	return memory{total: sandbox.Largest("MemTotal", string(text)), available: sandbox.Largest("MemAvailable", string(text))}
}

// slots is how many jobs fit, with those that run. The total bounds it too, since a job that has just
// started has not yet taken its share. One always fits, or a small machine would do nothing.
func (m memory) slots(perJob int64, running int) int {
	if m.total == 0 {
		return math.MaxInt
	}
	return max(1, int(min(m.total/perJob, int64(running)+m.available/perJob)))
}
