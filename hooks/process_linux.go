package hooks

import (
	"fmt"
	"os"
	"strings"
)

// processInfo gives a process's name and parent, or zero values if it is gone.
func processInfo(pid int) (name string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), "(")
	end := strings.LastIndex(rest, ")")
	var state string
	if _, err := fmt.Sscan(rest[end+1:], &state, &parent); err != nil || end < 0 {
		return "", 0
	}
	return rest[:end], parent
}
