package dotnet

import (
	"syscall"

	"assay/worker/attempt"
)

// fullBelow is the free space under which a command's failure is put down to the disk.
const fullBelow = 32 << 20

// checkDisk loses the attempt if the disk is full. The command's own words are no proof: a subject can print them.
func checkDisk(dir string) error {
	var stat syscall.Statfs_t
	if syscall.Statfs(dir, &stat) == nil && stat.Bavail*uint64(stat.Bsize) < fullBelow {
		return attempt.Lost("disk-full", "the disk that holds %s is full", dir)
	}
	return nil
}
