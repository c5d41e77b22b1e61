package hooks

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
)

// processInfo gives a process's name and parent, or zero values if it is gone.
func processInfo(pid int) (name string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var state string
	if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent); err != nil {
		return "", 0
	}
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)) // stat would give a script's own name
	return filepath.Base(program), parent
}
