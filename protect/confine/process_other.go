//go:build !linux

package confine

import (
	"os"
	"syscall"
)

// Without a subreaper the supervisor's reach is the command's process group.

func ownBinary() (string, error) { return os.Executable() }

func becomeParent() (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setpgid: true}, nil }

func groupOutlivesChildren(group int) bool { return syscall.Kill(-group, 0) == nil }

func killTargets(group int) []int { return []int{-group} }
