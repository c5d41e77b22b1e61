package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// StartError means that the program is missing or cannot be executed.
type StartError struct {
	Program string
	Err     error // matches fs.ErrNotExist or fs.ErrPermission where that is the cause
	advice  string
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot run %q: %s", e.Program, e.advice) }
func (e *StartError) Unwrap() error { return e.Err }

// findProgram searches the command's PATH, where exec.LookPath would search ours.
func findProgram(argv []string, dir string, env []string) (string, error) {
	if len(argv) == 0 || argv[0] == "" {
		return "", &StartError{Err: fs.ErrNotExist, advice: "the command is empty; name a program"}
	}
	name := argv[0]
	if strings.Contains(name, "/") {
		return within(dir, name), nil
	}
	for _, entry := range filepath.SplitList(searchPath(env)) {
		if program, err := exec.LookPath(within(dir, filepath.Join(entry, name))); err == nil {
			return program, nil
		}
	}
	return "", &StartError{name, fs.ErrNotExist, "it is not on PATH; install it, or write ./" + name + " for a script in the repository"}
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func searchPath(env []string) string {
	path := "/usr/bin:/bin"
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	return path
}

func startError(name, program string, errno syscall.Errno) error {
	advice := errno.Error()
	_, statErr := os.Stat(program)
	switch {
	case errors.Is(statErr, fs.ErrNotExist):
		advice = program + " does not exist; check the name, and that the file is committed"
	case errno == syscall.ENOENT:
		advice = "the interpreter in its #! line does not exist; check that line, and that the file has no CRLF line endings"
	case errno == syscall.EACCES:
		advice = "it is not an executable file; chmod +x it and commit that"
	case errno == syscall.ENOEXEC:
		advice = "it is not a program; start a script with a line such as #!/bin/sh, and no byte order mark"
	}
	return &StartError{name, errno, advice}
}
