package gitcore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// bookkeeping keeps our own plumbing from running the user's hooks, starting
// background work or losing a write in a power cut.
var bookkeeping = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "hook.reference-transaction.enabled=false", // hooks that the configuration defines
	"-c", "core.fsmonitor=false",
	"-c", "core.fsync=objects,reference",
	"-c", "gc.auto=0",
	"-c", "maintenance.auto=false",
	"-c", "submodule.recurse=false",
}

// lockPatience bounds the wait for somebody else's lock file (GIT-003).
const lockPatience = 3 * time.Second

var gitProgram = sync.OnceValue(func() string {
	path, _ := exec.LookPath("git") // when it is missing, starting it says so
	return cmp.Or(path, "git")
})

// command is one git invocation.
type command struct {
	dir    string
	global []string // options before the subcommand
	args   []string
	env    []string
	stdin  []byte
	// attended leaves git on the user's terminal, where it may ask for a password.
	attended bool
	warnings *string // if set, gets standard error
}

// CommandError is a git process that failed.
type CommandError struct {
	Subcommand string
	ExitCode   int
	Stderr     string
}

func (e *CommandError) Error() string {
	return fmt.Sprintf("git %s: %s", e.Subcommand, cmp.Or(e.Stderr, fmt.Sprintf("exit status %d", e.ExitCode)))
}

// IsLocked reports whether git stopped at somebody else's lock file, which it
// does before it changes anything.
func IsLocked(err error) bool {
	return stderrHas(err, ".lock': File exists", "cannot lock references")
}

// IsDenied reports whether git failed at a file's permissions.
func IsDenied(err error) bool { return stderrHas(err, permissionDenied) }

const permissionDenied = ": Permission denied"

func stderrHas(err error, signs ...string) bool {
	var failed *CommandError
	return errors.As(err, &failed) && containsAny(failed.Stderr, signs...)
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

func exitedWith(err error, code int) bool {
	var failed *CommandError
	return errors.As(err, &failed) && failed.ExitCode == code
}

func (c command) input(stdin []byte) command {
	c.stdin = stdin
	return c
}

func (c command) setenv(entries ...string) command {
	c.env = append(slices.Clip(c.env), entries...)
	return c
}

func (c command) config(settings ...string) command {
	for _, setting := range settings {
		c.global = append(slices.Clip(c.global), "-c", setting)
	}
	return c
}

// build puts git in a session of its own. A Ctrl-C must not kill it half way
// through a write, and a prompt of ssh's must fail, not stop it for good.
func (c command) build(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, gitProgram(), append(slices.Clip(c.global), c.args...)...)
	cmd.Dir = c.dir
	cmd.Env = append(ownEnv(os.Environ()), c.env...)
	if c.attended {
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	} else {
		cmd.Env = append(cmd.Env, "GIT_TERMINAL_PROMPT=0")
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	}
	cmd.WaitDelay = time.Second
	return cmd
}

// once runs git a single time. Output is returned on failure too.
func (c command) once(ctx context.Context) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.build(ctx)
	if c.stdin != nil {
		cmd.Stdin = bytes.NewReader(c.stdin)
	}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if c.warnings != nil {
		*c.warnings = stderr.String()
	}
	return stdout.Bytes(), c.explain(err, stderr.String())
}

func (c command) explain(err error, stderr string) error {
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a helper that git left running still holds a pipe
		return nil
	case errors.As(err, &exit):
		return &CommandError{Subcommand: c.args[0], ExitCode: exit.ExitCode(), Stderr: strings.TrimSpace(stderr)}
	default:
		return fmt.Errorf("start git %s: %w", c.args[0], err)
	}
}

func (c command) output() (out []byte, err error) {
	err = retryLocked(func() error {
		out, err = c.once(context.Background())
		return err
	})
	return out, err
}

// stream is for output that may not fit in memory.
func (c command) stream(w io.Writer) error {
	var stderr strings.Builder
	cmd := c.build(context.Background())
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w, &stderr, 0
	return c.explain(cmd.Run(), stderr.String())
}

func (c command) run() error {
	_, err := c.output()
	return err
}

func (c command) line() (string, error) {
	out, err := c.output()
	return strings.TrimSuffix(string(out), "\n"), err
}

// records runs a command whose output is NUL-terminated.
func (c command) records() ([]string, error) {
	out, err := c.output()
	return splitNUL(out), err
}

func splitNUL(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func joinNUL(records []string) []byte {
	return []byte(strings.Join(records, "\x00") + "\x00")
}

func retryLocked(attempt func() error) error { return retry(IsLocked, attempt) }

func retry(passing func(error) bool, attempt func() error) error {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 5*time.Millisecond, 200*time.Millisecond
	var last error
	_, _ = backoff.Retry(context.Background(), func() (struct{}, error) {
		if last = attempt(); passing(last) {
			return struct{}{}, last
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(lockPatience))
	return last
}

// ShellWord quotes text as one word of a POSIX shell.
func ShellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
