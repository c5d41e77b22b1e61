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
		line += ": " + Clip(b.Detail, 100)
	}
	return line
}

// Overview is what status reports.
type Overview struct {
	Project string `json:"project"`
	events.Summary
	// Doing and Blocked hold the first few of each.
	Doing   []events.Entry `json:"-"`
	Blocked []events.Entry `json:"-"`
}

// Status writes the counts, and the tasks that somebody holds.
func Status(w io.Writer, o Overview) {
	if o.Total == 0 {
		fmt.Fprintf(w, "%s: no tasks; add one with `git sdj add TITLE`\n", o.Project)
		return
	}
	var counts []string
	for _, state := range events.Statuses() {
		counts = append(counts, fmt.Sprintf("%d %s", o.Counts[state], state))
	}
	fmt.Fprintf(w, "%s: %s: %s\n", o.Project, Count(o.Total, "task"), strings.Join(counts, ", "))
	if o.Counts[events.Done]+o.Counts[events.Cancelled] < o.Total {
		fmt.Fprintf(w, "%d ready; about %s left on the critical path\n", o.Ready, o.CriticalPath)
	}
	for _, tasks := range [][]events.Entry{o.Doing, o.Blocked} {
		if len(tasks) == 0 {
			continue
		}
		fmt.Fprintln(w)
		Tasks(w, tasks)
		if state := tasks[0].State; o.Counts[state] > len(tasks) {
			fmt.Fprintf(w, "and %d more: `git sdj list --state %s`\n", o.Counts[state]-len(tasks), state)
		}
	}
}
