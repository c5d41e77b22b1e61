package cli

import (
	"errors"
	"os"
	"syscall"
)

// pages reports whether a command's output may be long, and ends by itself.
func pages(name string, cmd command) bool {
	switch name {
	case "list", "ready", "log", "show", "diff", "graph", "report", "export", "help", "schema":
		return true
	}
	logs, ok := cmd.(*logsCmd)
	return ok && !logs.Follow
}

// Page sends what is printed from now on through Git's pager, on a terminal.
func (a *App) Page() {
	if file, ok := a.Stdout.(*os.File); ok && onTerminal(file) {
		a.pager = &pager{terminal: file}
		a.Stdout = a.pager
	}
}

// pager starts with the first write, so that an error or silence opens none.
type pager struct {
	terminal, out *os.File
	wait          func() error
}

func (p *pager) Write(data []byte) (int, error) {
	if p.out == nil {
		if err := p.start(); err != nil {
			return 0, err
		}
	}
	n, err := p.out.Write(data)
	if errors.Is(err, syscall.EPIPE) { // the reader has seen enough
		return len(data), nil
	}
	return n, err
}

func (p *pager) start() error {
	line := gitChoice("GIT_PAGER")
	if line == "" || line == "cat" || missing(line) {
		p.out = p.terminal
		return nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	p.out = w
	p.wait, err = startUserProgram(line, r, p.terminal, []string{"LESS=FRX", "LV=-c"})
	return err
}

// close waits until the user leaves the pager.
func (p *pager) close() {
	if p != nil && p.wait != nil {
		p.out.Close()
		_ = p.wait() // as in Git, the pager's status is not the command's
	}
}
