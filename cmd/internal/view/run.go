package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/cmd/internal/runner"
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
		line += Indent(more, "    | ") + "\n"
	}
	return line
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
			fmt.Fprintf(w, "      %s: %s\n", Line(step.Member), Text(step.Argv.String()))
		}
	}
}

// Patch writes a diff, line by line so that a file's own CRLF endings survive.
func Patch(w io.Writer, patch string) {
	for line := range strings.Lines(patch) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		_, _ = io.WriteString(w, Text(body)+line[len(body):])
	}
}
