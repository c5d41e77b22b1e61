package confine

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
)

// Sandbox lists where a command and its descendants may write (SEC-001). Paths
// are as RealPath gives them. One that is missing, or that leads through a
// symlink by now, grants nothing: a confined command may have planted the link.
type Sandbox struct {
	Writable []string // files, and directories with all below them
	// Locks are directories below which empty directories may come and go,
	// which is how many programs lock.
	Locks []string
	// Stores are directories that files may be moved into, but in which none may change or go.
	Stores []string
	// Except stays unwritable inside Writable under Seatbelt. Landlock can only allow.
	Except []string
}

// ErrNoSandbox is wrapped by the error of Available.
var ErrNoSandbox = errors.New("this system offers no sandbox")

// RealPath resolves the symlinks of an absolute path whose end need not exist.
func RealPath(path string) string {
	path = filepath.Clean(path)
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

// Contains reports whether path is dir or lies below it.
func Contains(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
