package confine

import "os/exec"

// LookPath finds a program as Run would under this process's PATH.
func LookPath(program string) (string, error) { return exec.LookPath(program) }
