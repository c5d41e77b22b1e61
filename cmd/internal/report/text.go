package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"sdj/cmd/internal/view"
)

// Text writes the report for a terminal.
func Text(w io.Writer, r *Report) {
	fmt.Fprintf(w, "%s: %s\n%s\n", r.Project, r.headline(), r.period())
	for _, s := range r.sections() {
		fmt.Fprintf(w, "\n%s (%s)\n", s.title, s.tally())
		for _, it := range s.items {
			fmt.Fprintf(w, "  %s  %s\n", it.task.ID, view.Clip(it.task.Title, 200))
			if it.facts != "" {
				fmt.Fprintf(w, "    %s\n", view.Line(it.facts))
			}
			if it.body != "" {
				fmt.Fprintln(w, view.Indent(it.body, "    | "))
			}
			if it.next != "" {
				fmt.Fprintf(w, "    next: %s\n", it.next)
			}
		}
	}
	if totals := r.totals(); totals != "" {
		fmt.Fprintf(w, "\nTime and cost\n  %s\n", totals)
	}
	for _, table := range r.costTables() {
		fmt.Fprintln(w)
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range table {
			fmt.Fprintf(columns, "  %s\n", strings.Join(row[:], "\t"))
		}
		_ = columns.Flush() // w's owner reports write errors
	}
}

// Markdown writes the report for a pull request, a wiki or a chat.
func Markdown(w io.Writer, r *Report) {
	fmt.Fprintf(w, "# Report: %s\n\n%s.\n\n%s.\n", inline(r.Project), r.headline(), r.period())
	for _, s := range r.sections() {
		fmt.Fprintf(w, "\n## %s (%s)\n", s.title, s.tally())
		for _, it := range s.items {
			fmt.Fprintf(w, "\n- `%s` %s\n", it.task.ID, inline(it.task.Title))
			if it.facts != "" {
				fmt.Fprintf(w, "\n  %s\n", inline(it.facts))
			}
			if it.body != "" {
				fence := fenceFor(it.body)
				fmt.Fprintf(w, "\n  %stext\n%s\n  %[1]s\n", fence, view.Indent(it.body, "  "))
			}
			if it.next != "" {
				fmt.Fprintf(w, "\n  Next: `` %s ``\n", it.next)
			}
		}
	}
	if totals := r.totals(); totals != "" {
		fmt.Fprintf(w, "\n## Time and cost\n\n%s.\n", inline(totals))
	}
	for _, table := range r.costTables() {
		fmt.Fprintf(w, "\n| %s |\n|---|--:|---|\n", strings.Join(table[0][:], " | "))
		for _, row := range table[1:] {
			fmt.Fprintf(w, "| %s | %s | %s |\n", inline(row[0]), row[1], inline(row[2]))
		}
	}
}

// inline escapes what Markdown could take for markup in the middle of a line.
func inline(text string) string {
	var safe strings.Builder
	for _, r := range view.Line(text) {
		if strings.ContainsRune("\\`*_[]<>&|~#!$", r) {
			safe.WriteByte('\\')
		}
		safe.WriteRune(r)
	}
	return safe.String()
}

// fenceFor is longer than any row of backticks in text, which so cannot close it.
func fenceFor(text string) string {
	longest := 2
	for ticks := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(ticks))
	}
	return strings.Repeat("`", longest+1)
}
