package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/transcript"
)

// Progress writes one thing that happened in a run.
func Progress(w io.Writer, p runner.Progress) { _, _ = io.WriteString(w, ProgressText(p)) }

// ProgressText is what Progress writes.
func ProgressText(p runner.Progress) string {
	first, more, _ := strings.Cut(p.Text, "\n")
	line := fmt.Sprintf("%s %-9s ", p.Time.Local().Format(time.TimeOnly), Line(string(p.Phase)))
	if p.Task != "" {
		line += Line(p.Task) + ": "
	}
	line += Line(first) + "\n"
	if more != "" {
		line += Indent(more, "    ") + "\n"
	}
	return line
}

// Summary writes how a run ended, and what to do about each task that needs a human.
func Summary(w io.Writer, s runner.Summary) {
	if len(s.Done)+len(s.Blocked)+len(s.Unfinished)+s.Todo == 0 {
		fmt.Fprintln(w, "Nothing to do. Add tasks with `git sdj add` or `git sdj import`.")
		return
	}
	fmt.Fprintf(w, "%d done, %d blocked, %d todo\n", len(s.Done), len(s.Blocked), s.Todo)
	for _, e := range s.Blocked {
		detail, _, _ := strings.Cut(e.Block.Detail, "\n")
		fmt.Fprintf(w, "  %s (%s): %s\n    next: %s\n", e.ID, e.Block.Reason, Clip(detail, 160), NextStep(e))
	}
	for _, why := range s.HeldUp {
		fmt.Fprintf(w, "  tasks did not start: %s\n", Line(why))
	}
	defer Bill(w, s.Cost)
	for _, id := range s.Unfinished {
		fmt.Fprintf(w, "  %s is not finished\n    next: git sdj show %[1]s\n", id)
	}
}

// Steps writes what a run would start.
func Steps(w io.Writer, steps []runner.Step) {
	if len(steps) == 0 {
		fmt.Fprintln(w, "Nothing would start.")
	}
	for i, step := range steps {
		if i == 0 || step.Wave != steps[i-1].Wave {
			fmt.Fprintf(w, "Wave %d\n", step.Wave)
		}
		mark := ""
		if step.Critical {
			mark = " (critical path)"
		}
		fmt.Fprintf(w, "  %s  %s%s\n", step.Task, Line(step.Title), mark)
		if step.Member == "" {
			fmt.Fprintln(w, "      milestone: no agent")
		} else {
			fmt.Fprintf(w, "      %s: %s\n", step.Member, Text(step.Argv.String()))
		}
	}
}

// Section heads one command's part of a transcript.
func Section(w io.Writer, s transcript.Section) {
	who := s.Command
	if s.Provider != "" {
		who = s.Member
	}
	fmt.Fprintf(w, "--- %s %s, attempt %d: %s\n", s.Time.Local().Format(time.TimeOnly), Line(s.Phase), s.Attempt, Clip(who, 100))
}

// Patch writes a diff, line by line so that a file's own CRLF endings survive.
func Patch(w io.Writer, patch string) {
	for line := range strings.Lines(patch) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		_, _ = io.WriteString(w, Text(body)+line[len(body):])
	}
}
