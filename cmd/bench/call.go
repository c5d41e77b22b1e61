package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// A call is a command line and the directory to run it in.
type call struct {
	dir     string
	args    []string
	program string // default: git
	stdin   string
	status  int           // the exit status that counts as success
	limit   time.Duration // after which it is killed; 0 for none
}

func sdj(dir string, args ...string) call {
	return call{dir: dir, args: append([]string{"sdj"}, args...)}
}

func shell(dir, script string, args ...string) call {
	return call{dir: dir, program: "sh", args: append([]string{"-ec", script, "sh"}, args...)}
}

func (l *lab) command(c call) *exec.Cmd {
	ctx := context.Background()
	if c.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		time.AfterFunc(c.limit, cancel)
	}
	cmd := exec.CommandContext(ctx, cmp.Or(c.program, "git"), c.args...)
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, l.env, &strings.Builder{}
	return cmd
}

func (l *lab) run(c call) error { return run(l.command(c)) }

func (l *lab) output(c call) ([]byte, error) {
	var out strings.Builder
	cmd := l.command(c)
	cmd.Stdout = &out
	err := run(cmd)
	return []byte(out.String()), err
}

func run(cmd *exec.Cmd) error {
	err := cmd.Run()
	if err == nil {
		return nil
	}
	if stderr, ok := cmd.Stderr.(*strings.Builder); ok {
		err = fmt.Errorf("%w: %s", err, stderr)
	}
	return fmt.Errorf("%s: %w", cmd, err)
}
