package confine

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// ownBinary is right even after an upgrade has replaced the file.
func ownBinary() (string, error) { return "/proc/self/exe", nil }

// becomeParent makes orphans fall to the supervisor instead of init, so that
// neither setsid nor a double fork escapes it.
func becomeParent() (*syscall.SysProcAttr, error) {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

// groupOutlivesChildren is never so for a subreaper: no children means no descendants.
func groupOutlivesChildren(int) bool { return false }

// killTargets lists arguments for kill(2) that reach each descendant once.
func killTargets(group int) []int {
	children := processesByParent()
	var targets []int
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		queue = append(queue, children[p.pid]...)
		delete(children, p.pid) // a reused pid must not make a loop
		if p.group != group {
			targets = append(targets, p.pid)
		} else if !slices.Contains(targets, -group) {
			targets = append(targets, -group)
		}
	}
	return targets
}

type process struct{ pid, group int }

// processesByParent reads every stat file, since not all kernels list a process's children.
func processesByParent() map[int][]process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:] // the name may hold anything
		var state string
		var parent, group int
		if _, err := fmt.Sscan(string(afterName), &state, &parent, &group); err == nil {
			children[parent] = append(children[parent], process{pid, group})
		}
	}
	return children
}
