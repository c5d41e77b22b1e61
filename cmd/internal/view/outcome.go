package view

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/worktree"
)

// Outcome is how a run ended, and what it left for the next one.
type Outcome struct {
	Type string `json:"type"`
	runner.Summary
	// Ready is what a run without ids would start now, such as the dependants of a resumed task.
	Ready []string `json:"ready"`

	project, remote string
	open            int // unfinished tasks of the whole project
}

// NewOutcome is a run's summary, before Survey adds the rest of the project.
func NewOutcome(summary runner.Summary, project, remote string) Outcome {
	return Outcome{Type: "summary", Summary: summary, Ready: []string{}, project: project, remote: remote}
}

// Survey looks beyond the tasks that the run was given.
func (o *Outcome) Survey(s *events.State) {
	all := s.Summary()
	o.open = all.Total - all.Counts[events.Done] - all.Counts[events.Cancelled]
	for _, e := range s.Ready(0) {
		if !e.Human {
			o.Ready = append(o.Ready, e.ID)
		}
	}
}

// Ended writes how a run ended, and what to do next.
func Ended(w io.Writer, o Outcome) {
	switch {
	case len(o.Done)+len(o.Blocked)+len(o.Unfinished)+o.Todo > 0:
		fmt.Fprintf(w, "%d done, %d blocked, %d todo\n", len(o.Done), len(o.Blocked), o.Todo)
	case o.open > 0:
		fmt.Fprintln(w, "Nothing to do.")
	default:
		advise(w, o.project, "Nothing to do. Add tasks with `git sdj add` or `git sdj import`.")
	}
	for _, e := range o.Blocked {
		detail, _, _ := strings.Cut(e.Block.Detail, "\n")
		fmt.Fprintf(w, "  %s (%s): %s\n    next: %s\n", e.ID, e.Block.Reason, Clip(detail, 160), NextStep(o.project, e))
	}
	for _, why := range o.HeldUp {
		advise(w, o.project, "  tasks did not start: %s", Line(why))
	}
	for _, id := range o.Unfinished {
		o.point(w, id+" is not finished", "show", id)
	}
	o.pointOn(w)
	Bill(w, o.Cost)
}

// pointOn names the work that none of the lines above accounts for.
func (o Outcome) pointOn(w io.Writer) {
	switch {
	case len(o.HeldUp) > 0:
	case len(o.Ready) > 0 && o.remote != "":
		o.point(w, "ready to start: "+worktree.List(o.Ready), "run", "--remote", o.remote)
	case len(o.Ready) > 0:
		o.point(w, "ready to start: "+worktree.List(o.Ready), "run")
	case o.open > 0 && len(o.Blocked)+len(o.Unfinished) == 0:
		o.point(w, Count(o.open, "task")+" still open", "status")
	}
}

func (o Outcome) point(w io.Writer, what string, args ...string) {
	command := config.Command(slices.Concat([]string{"git", "sdj"}, args))
	fmt.Fprintf(w, "  %s\n    next: %s\n", what, hint.Command(o.project, Line(command.String())))
}
