package cli

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// The user's editor and pager are the only programs that share our terminal
// and run unconfined. Git chooses them, inside a repository or not.

// gitChoice asks Git for GIT_EDITOR or GIT_PAGER. It is empty if there is none.
func gitChoice(variable string, env ...string) string {
	cmd := exec.Command("git", "var", variable)
	cmd.Env = append(os.Environ(), env...)
	out, _ := cmd.Output()
	return strings.TrimSpace(string(out))
}

// startUserProgram starts a shell command line as Git does. Until wait
// returns, Ctrl-C is the program's to handle.
func startUserProgram(line string, stdin *os.File, stdout io.Writer, env []string, args ...string) (wait func() error, err error) {
	script := line
	if len(args) > 0 {
		script += ` "$@"`
	}
	// With a trap, the shell outlives a Ctrl-C that the program survives.
	cmd := exec.Command("/bin/sh", append([]string{"-c", "trap : INT QUIT; " + script, line}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = stdin, stdout, os.Stderr, append(env, os.Environ()...)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGQUIT)
	return func() error {
		defer signal.Stop(held)
		return cmd.Wait()
	}, nil
}

func onTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// missing reports whether a command line is the bare name of a program that is not installed.
func missing(line string) bool {
	_, err := exec.LookPath(line)
	return err != nil && !strings.ContainsAny(line, " \t|&;<>()$`\\\"'*?[#~=%")
}
