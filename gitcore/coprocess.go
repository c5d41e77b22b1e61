package gitcore

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// coprocess is a git process that serves many requests, so that each costs a
// pipe round trip instead of a process start. It starts on first use and again
// after a failure. Callers hold mu for a whole exchange.
type coprocess struct {
	mu      sync.Mutex
	command command

	cmd     *exec.Cmd
	in      *os.File
	outPipe *os.File
	out     *bufio.Reader
	stderr  bytes.Buffer
}

func (p *coprocess) start() error {
	if p.cmd != nil {
		return nil
	}
	childIn, in, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("start git: %w", err)
	}
	defer childIn.Close()
	out, childOut, err := os.Pipe()
	if err != nil {
		in.Close()
		return fmt.Errorf("start git: %w", err)
	}
	defer childOut.Close()

	cmd := p.command.build(context.Background())
	p.stderr.Reset()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.stderr
	if err := cmd.Start(); err != nil {
		in.Close()
		out.Close()
		return p.command.explain(err, "")
	}
	p.cmd, p.in, p.outPipe, p.out = cmd, in, out, bufio.NewReaderSize(out, 64<<10)
	return nil
}

// stop ends the process and returns its own complaint, or else cause.
func (p *coprocess) stop(cause error) error {
	if p.cmd == nil {
		return cause
	}
	p.in.Close()
	p.outPipe.Close()
	err := p.cmd.Wait()
	p.cmd = nil
	if err = p.command.explain(err, p.stderr.String()); err != nil {
		return err
	}
	return cause
}

func (p *coprocess) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.stop(nil) // every request has had its answer
}

// exchange sends a request and reads lines up to the wanted one.
func (p *coprocess) exchange(request, want string) error {
	if err := p.start(); err != nil {
		return err
	}
	_, err := p.in.WriteString(request)
	for line := ""; err == nil && line != want; {
		line, err = p.out.ReadString('\n')
	}
	if err != nil {
		return p.stop(fmt.Errorf("update refs: %w", err))
	}
	return nil
}
