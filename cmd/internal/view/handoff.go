package view

import (
	"fmt"
	"io"
	"strings"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/runner"
	"sdj/worktree"
)

// Handoff writes a task's protected changes, or what became of them.
func Handoff(w io.Writer, project string, h runner.Handoff) {
	switch {
	case h.NotAlone != "":
		fmt.Fprintf(w, "Allowed, but it does not pass by itself, so it can only land with the rest:\n%s\n", Indent(h.NotAlone, "    | "))
	case h.MergeCommit != "":
		fmt.Fprintf(w, "Landed %s as %s.\n", Line(worktree.List(h.Files)), h.MergeCommit.Short())
	case h.Applied:
		fmt.Fprintln(w, "Allowed. Ignored files stay in the worktree and never land.")
	case len(h.Files)+len(h.Ignored) == 0:
		fmt.Fprintf(w, "%s changes no protected file.\n", h.Task)
	default:
		wanted(w, project, h)
		return
	}
	advise(w, project, "Finish the task with `git sdj land %s`, or give it back to an agent with `git sdj resume %[1]s`.", h.Task)
}

func wanted(w io.Writer, project string, h runner.Handoff) {
	if h.Note != "" {
		fmt.Fprintf(w, "The agent says:\n%s\n\n", Indent(h.Note, "    | "))
	}
	Patch(w, h.Patch)
	for _, name := range h.Ignored {
		fmt.Fprintf(w, "Changed too, but ignored by Git, so it never lands: %s\n", Line(h.Dir+"/"+name))
	}
	fmt.Fprintln(w, "\nTo allow this:", hint.Command(project, "git sdj handoff "+h.Task+" --apply"))
	fmt.Fprintln(w, "To refuse it: ", hint.Command(project, "git sdj resume "+h.Task+` --note "Put the protected files back"`))
}

// Undone writes what an undo did.
func Undone(w io.Writer, project string, u runner.Undone) {
	if u.MergeCommit == "" {
		fmt.Fprintln(w, "The target no longer held the change.")
	} else {
		fmt.Fprintf(w, "Reverted by %s.\n", u.MergeCommit.Short())
	}
	fmt.Fprintf(w, "Reopened: %s\n", strings.Join(u.Reopened, ", "))
	if len(u.Released) > 0 {
		fmt.Fprintf(w, "Released, with their work kept: %s\n", strings.Join(u.Released, ", "))
	}
	advise(w, project, "`git sdj run` does that work again. Before it, `git sdj edit ID` changes a task and `git sdj cancel ID` gives it up.")
}
