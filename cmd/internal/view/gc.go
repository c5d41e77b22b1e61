package view

import (
	"cmp"
	"fmt"
	"io"

	"sdj/worktree"
)

// Collected writes what gc removed, and what it kept and why.
func Collected(w io.Writer, g *worktree.Collector) {
	removed := "removed"
	if g.DryRun {
		removed = "would remove"
	}
	for _, item := range g.Removed {
		fmt.Fprintf(w, "%s %s: %s\n", removed, Line(cmp.Or(item.Task, item.Path)), Line(item.Reason))
	}
	for _, item := range g.Kept {
		fmt.Fprintf(w, "kept %s: %s\n", Line(cmp.Or(item.Task, item.Path)), Line(item.Reason))
		if item.Discard != "" {
			fmt.Fprintln(w, Indent("to discard it: "+item.Discard, "  "))
		}
	}
	if len(g.Removed) == 0 {
		fmt.Fprintln(w, "nothing to remove")
	}
}
