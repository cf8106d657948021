package main

import (
	"os"
	"strconv"

	"github.com/docker/go-units"

	"assay/internal/fault"
	"assay/worker/sandbox/docker"
)

// limits are what a worker lets jobs take of its machine.
type limits struct {
	// memory and pids cap each container.
	memory, pids int64
	// cache caps the cache, and free is the disk space that must be left for a job to start.
	cache, free int64
	// jobMemory is what a worker of the fleet reckons each job to take.
	jobMemory int64
}

func readLimits() (limits, error) {
	l := limits{memory: docker.DefaultMemory, pids: docker.DefaultPids, cache: 30 << 30, free: 2 << 30, jobMemory: 1 << 30}
	count := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }
	for _, setting := range []struct {
		name        string
		into        *int64
		parse       func(string) (int64, error)
		least, most int64
		want        string
	}{
		{"ASSAY_MEMORY", &l.memory, units.RAMInBytes, 32 << 20, 1 << 60, "a size of at least 32MB, such as 4GB"},
		{"ASSAY_PIDS", &l.pids, count, 32, 1 << 22, "a whole number from 32 to 4194304"},
		{"ASSAY_CACHE_SIZE", &l.cache, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 30GB"},
		{"ASSAY_MIN_FREE", &l.free, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 2GB"},
		{"ASSAY_JOB_MEMORY", &l.jobMemory, units.RAMInBytes, 1 << 20, 1 << 60, "a size of at least 1MB, such as 1GB"},
	} {
		text := os.Getenv(setting.name)
		if text == "" {
			continue
		}
		value, err := setting.parse(text)
		if err != nil || value < setting.least || value > setting.most {
			return l, fault.Inputf("%s must be %s, not %q", setting.name, setting.want, text)
		}
		*setting.into = value
	}
	return l, nil
}
