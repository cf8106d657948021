package sandbox

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// TakeResident implements [Box]. It knows nothing where there is no /proc.
func (b *processBox) TakeResident(context.Context) (peak int64) {
	b.living.Range(func(supervisor, _ any) bool {
		for _, pid := range descendants(supervisor.(int)) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			peak = max(peak, Largest("VmHWM", string(status)))
			_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0) // 5 resets the peak alone
		}
		return true
	})
	return peak
}

// Largest returns, in bytes, the largest size that lines from /proc give a key; 0 if there is none.
func Largest(key, lines string) (size int64) {
	for line := range strings.Lines(lines) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == key+":" {
			kB, _ := strconv.ParseInt(fields[1], 10, 64)
			size = max(size, kB<<10)
		}
	}
	return size
}
