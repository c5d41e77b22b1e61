// Package confine runs agents and checks so that they write only where they may,
// and nothing they start outlives them, their deadline or the runner.
//
// Each command gets a supervisor: this same binary, executed again in a session
// of its own, so that it survives whatever kills the runner.
package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Command is a program to run, without a shell.
type Command struct {
	Argv           []string
	Dir            string
	Env            []string // the whole environment; only PWD is added
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Hold stays open until the last process is dead, even if the runner dies
	// first, so a lock on one of these files vouches for that. The command does
	// not inherit them.
	Hold []*os.File
	// Sandbox is nil for a command that may write anywhere.
	Sandbox *Sandbox
}

// launch is what the supervisor is to start.
type launch struct {
	program  string
	argv     []string
	rulesets []*os.File // for Landlock
}

// outputPatience bounds the wait for output pipes that a process outside the
// supervisor's reach keeps open.
const outputPatience = 5 * time.Second

// Run returns once the command and all its descendants are gone. The exit code
// of a command that a signal killed is 128 plus the signal's number. The error
// is a *StartError if it never ran, ctx.Err() if ctx ended it, a refusal if it
// renamed a directory below the sandbox's Locks, and nil for any other exit.
func Run(ctx context.Context, c Command) (exitCode int, err error) {
	dirs := c.Sandbox.pin()
	defer dirs.close()
	exitCode, err = c.run(ctx)
	return exitCode, cmp.Or(dirs.checkNames(), err)
}

func (c Command) run(ctx context.Context) (exitCode int, err error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	cmd, err := c.supervisor()
	if err != nil {
		return -1, err
	}
	for _, ruleset := range cmd.ExtraFiles {
		defer ruleset.Close()
	}
	lifeline, reports, err := start(cmd, c)
	if err != nil {
		return -1, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	defer lifeline.Close()
	defer reports.Close()
	stillRunning := context.AfterFunc(ctx, func() { lifeline.Close() })
	outcome := readOutcome(reports)
	interrupted := !stillRunning()
	if !outcome.finished && outcome.group > 0 {
		_ = syscall.Kill(-outcome.group, syscall.SIGKILL) // somebody killed the supervisor
	}
	err = cmd.Wait()
	switch {
	case outcome.unconfined:
		return -1, fmt.Errorf("SEC-001: enter the sandbox for %s: %w", c.Argv[0], outcome.errno)
	case outcome.errno != 0:
		return -1, startError(c.Argv[0], cmd.Args[3], outcome.errno)
	case interrupted:
		return outcome.exitCode, ctx.Err()
	case !outcome.finished && cmd.ProcessState != nil && cmd.ProcessState.ExitCode() < 0:
		return exitCodeOf(cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return -1, fmt.Errorf("supervise %s: %w", c.Argv[0], err)
	}
	return outcome.exitCode, nil
}

func (c Command) supervisor() (*exec.Cmd, error) {
	if !mainCalled {
		return nil, errors.New("confine.Main must be called first thing in main or TestMain")
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("enter the working directory: %w", err)
	}
	program, err := findProgram(c.Argv, dir, c.Env)
	if err != nil {
		return nil, err
	}
	self, err := ownBinary()
	if err != nil {
		return nil, fmt.Errorf("find the running binary: %w", err)
	}
	l := launch{program: program, argv: c.Argv}
	if c.Sandbox != nil {
		if l, err = c.Sandbox.prepare(program, c.Argv); err != nil {
			return nil, err
		}
	}
	return &exec.Cmd{
		Path:        self,
		Args:        append([]string{supervisorName, strconv.Itoa(len(c.Hold)), strconv.Itoa(len(l.rulesets)), l.program}, l.argv...),
		ExtraFiles:  l.rulesets,
		Dir:         dir,
		Env:         append(slices.Clip(c.Env), "PWD="+dir),
		Stdout:      c.Stdout,
		Stderr:      c.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
		WaitDelay:   outputPatience,
	}, nil
}

// start returns the runner's ends of two pipes: closing lifeline stops the
// command, and reports tells how it fared.
func start(cmd *exec.Cmd, c Command) (lifeline, reports *os.File, err error) {
	theirLifeline, lifeline, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirLifeline.Close()
	reports, theirReports, err := os.Pipe()
	if err != nil {
		lifeline.Close()
		return nil, nil, err
	}
	defer theirReports.Close()
	cmd.ExtraFiles = slices.Concat([]*os.File{theirLifeline, theirReports}, c.Hold, cmd.ExtraFiles)
	if err := startFeeding(cmd, c.Stdin); err != nil {
		lifeline.Close()
		reports.Close()
		return nil, nil, err
	}
	return lifeline, reports, nil
}

// startFeeding copies the input itself, because cmd.Wait would wait for a reader that blocks.
func startFeeding(cmd *exec.Cmd, input io.Reader) error {
	if input == nil {
		return cmd.Start()
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		defer pipe.Close()
		_, _ = io.Copy(pipe, input) // a command need not read its input
	}()
	return nil
}

type outcome struct {
	group      int
	errno      syscall.Errno
	exitCode   int
	finished   bool
	unconfined bool
}

// readOutcome returns when the supervisor exits.
func readOutcome(reports io.Reader) outcome {
	result := outcome{exitCode: -1}
	for {
		var kind string
		var value int
		if _, err := fmt.Fscanln(reports, &kind, &value); err != nil {
			return result
		}
		switch kind {
		case reportStarted:
			result.group = value
		case reportFailed, reportUnconfined:
			result.errno, result.unconfined = syscall.Errno(value), kind == reportUnconfined
		case reportExited:
			result.exitCode, result.finished = value, true
		}
	}
}
