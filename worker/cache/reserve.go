package cache

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// FreeBytes returns the space left on the disk that contains a folder, or will contain it.
func FreeBytes(dir string) (int64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	if parent := filepath.Dir(dir); os.IsNotExist(err) && parent != dir {
		return FreeBytes(parent)
	}
	return int64(float64(disk.Bavail) * float64(disk.Bsize)), err
}

// Reserve is the space to keep free on a cache's disk, at the cache's expense.
type Reserve struct {
	Cache *Cache
	Bytes int64
	// Others are further folders, which may be on other disks and must have as much room.
	Others []string

	trimming sync.Mutex
}

// Shortage says how the disk falls short of the reserve, or returns "". If it does, the cache gives
// up what is not in use until there is room. That goes on in the background, so the call is quick.
func (r *Reserve) Shortage() string {
	shortage := r.measure(r.Cache.Dir)
	if shortage != "" && r.trimming.TryLock() {
		go func() {
			defer r.trimming.Unlock()
			r.Cache.evict(func(int64) bool { return r.measure(r.Cache.Dir) != "" })
		}()
	}
	for _, dir := range r.Others {
		shortage = cmp.Or(shortage, r.measure(dir))
	}
	return shortage
}

func (r *Reserve) measure(dir string) string {
	free, err := FreeBytes(dir)
	if err != nil || free >= r.Bytes {
		return ""
	}
	return fmt.Sprintf("the disk of %s has %.1f GB free, of the %.1f GB to keep", dir, float64(free)/(1<<30), float64(r.Bytes)/(1<<30))
}
