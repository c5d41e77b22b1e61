package torture

import (
	"context"
	"encoding/json"
	"os/exec"
	"slices"

	"sdj/testrepo"
)

// A place is one of a round's repositories.
type place struct {
	r    *round
	name string
}

func (p place) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = p.r.path(p.name), p.r.env
	return cmd
}

func (p place) output(program string, args ...string) string {
	p.r.Helper()
	return testrepo.In(p.r, p.r.path(p.name), p.r.env).Run(program, args...)
}

func (p place) git(args ...string) string {
	p.r.Helper()
	return p.output("git", args...)
}

func (p place) sdj(args ...string) string {
	p.r.Helper()
	return p.output(p.r.binary, args...)
}

// try runs a command that may fail, and reports whether it succeeded.
func (p place) try(program string, args ...string) bool {
	cmd := p.command(p.r.Context(), program, args...)
	cmd.Stderr = p.r.diary
	return cmd.Run() == nil
}

// current reports whether the place now has the round's ledger.
func (p place) current() bool { return !p.r.remote || p.try(p.r.binary, "sync") }

func (p place) tasks() (tasks []task) {
	p.r.must(json.Unmarshal([]byte(p.sdj("list", "--json")), &tasks))
	return tasks
}

func (p place) tasksThatAre(state string) []task {
	return slices.DeleteFunc(p.tasks(), func(t task) bool { return t.State != state })
}
