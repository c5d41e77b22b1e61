package testrepo

import (
	"bytes"
	"fmt"
	"os"
	"syscall"
	"time"
)

// Eventually waits for a condition, long enough for a machine under heavy load.
func Eventually(holds func() bool) bool {
	deadline := time.Now().Add(time.Minute)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

// Alive reports whether a process runs. A zombie does not: in a container nobody may reap it.
func Alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(stat, []byte(") Z "))
}
