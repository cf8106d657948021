package sandbox

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const maxrssUnit = 1

func ownProgram() (string, error) { return os.Executable() }

// adoptOrphans cannot: macOS gives orphans to launchd. A daemon that also leaves its process group escapes.
func adoptOrphans() {}

// killStragglers kills what is left of the command's process group.
func killStragglers(command int) { _ = syscall.Kill(-command, syscall.SIGKILL) }

func descendants(pid int) []int {
	children := map[int][]int{}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range processes {
		if child, parent := int(p.Proc.P_pid), int(p.Eproc.Ppid); child != parent {
			children[parent] = append(children[parent], child)
		}
	}
	return below(pid, children)
}
