package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"sdj/gitcore"
)

// Scratch is the directory that holds one user's private temporary directories.
// Each is locked while in use, so those of a killed runner can be told apart.
type Scratch string

// OpenScratch names the Scratch below parent, and removes what nobody uses.
func OpenScratch(parent string) (Scratch, error) {
	s := Scratch(filepath.Join(parent, fmt.Sprint("sdj-", os.Getuid())))
	all, err := s.lock(syscall.LOCK_EX)
	if err != nil {
		return "", err
	}
	var stale []*os.File
	names, _ := all.Readdirnames(0) // what is missed now is swept next time
	for _, name := range names {
		if dir, err := lockDir(filepath.Join(string(s), name), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			stale = append(stale, dir)
		}
	}
	all.Close()
	for _, dir := range stale {
		Discard(dir)
	}
	return s, nil
}

// New makes a directory, which is safe from sweeps while the file is open.
func (s Scratch) New() (*os.File, error) {
	all, err := s.lock(syscall.LOCK_SH) // no sweep may come between making and locking
	if err != nil {
		return nil, err
	}
	defer all.Close()
	name, err := os.MkdirTemp(string(s), "")
	if err != nil {
		return nil, fmt.Errorf("make a temporary directory: %w", err)
	}
	return lockDir(name, syscall.LOCK_EX)
}

// Discard removes a directory that New made.
func Discard(dir *os.File) {
	_ = gitcore.RemoveAll(dir.Name()) // the next sweep tries again
	dir.Close()
}

func (s Scratch) lock(how int) (*os.File, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, fmt.Errorf("make a temporary directory: %w; set TMPDIR to a writable directory", err)
	}
	dir, err := lockDir(string(s), how)
	if err != nil {
		return nil, fmt.Errorf("use a temporary directory: %w; remove it, or set TMPDIR to another place", err)
	}
	return dir, nil
}

func lockDir(name string, how int) (*os.File, error) {
	dir, err := os.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if info, err := dir.Stat(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		dir.Close()
		return nil, fmt.Errorf("%s belongs to another user", name)
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(dir.Fd()), how)
	}
	if err != nil {
		dir.Close()
		return nil, fmt.Errorf("lock %s: %w", name, err)
	}
	return dir, nil
}
