package view

import (
	"fmt"
	"io"
	"strings"

	"sdj/events"
)

// Tasks writes one line for each task.
func Tasks(w io.Writer, tasks []events.Entry) {
	width := 0
	for _, t := range tasks {
		width = max(width, len(t.ID))
	}
	for _, t := range tasks {
		fmt.Fprintf(w, "%-*s  %-9s  P%d  %s", width, t.ID, t.State, t.Priority, Line(t.Title))
		if notes := remarks(t); len(notes) > 0 {
			fmt.Fprintf(w, "  (%s)", strings.Join(notes, ", "))
		}
		fmt.Fprintln(w)
	}
}

// remarks says what the state alone does not.
func remarks(t events.Entry) (notes []string) {
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	add(t.Ready, "ready")
	add(t.State == events.Todo && !t.Ready, "waiting")
	add(t.Critical, "critical")
	add(t.Human && !t.State.Finished(), "human")
	add(t.Milestone, "milestone")
	add(t.Owner != "" && !t.State.Finished(), "held by "+Line(t.Owner))
	if t.Block != nil {
		notes = append(notes, blockLine(*t.Block))
	}
	return notes
}

func blockLine(b events.Block) string {
	line := string(b.Reason)
	if b.ResumeAt != nil {
		line += " until " + stamp(*b.ResumeAt)
	}
	if b.Detail != "" {
		line += ": " + Clip(Uncoloured(b.Detail), 100)
	}
	return line
}
