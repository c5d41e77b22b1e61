package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/cmd/internal/doctor"
)

// Doctor writes every finding, a count of those that need attention, and the way on.
func Doctor(w io.Writer, project string, r doctor.Report) {
	findings(w, r.Checks)
	if len(r.Rehearsal) > 0 {
		fmt.Fprintln(w, "\nRehearsal")
		findings(w, r.Rehearsal)
	}
	fmt.Fprintf(w, "\n%s, %s\n", Count(r.Count(doctor.Failure), "failure"), Count(r.Count(doctor.Warning), "warning"))
	switch {
	case r.Count(doctor.Failure) > 0:
	case len(r.Rehearsal) == 0:
		advise(w, project, "next: `git sdj doctor --rehearse` also tries the checks and hooks in a fresh worktree")
	default:
		advise(w, project, "next: `git sdj run -m \"WHAT YOU WANT DONE\"` for one task, or `git sdj run` for those that you have added")
	}
}

func findings(w io.Writer, all []doctor.Finding) {
	margin := strings.Repeat(" ", 21)
	for _, f := range all {
		detail := strings.TrimSpace(Indent(f.Detail, margin))
		if f.DurationMS != nil {
			detail += fmt.Sprintf(" (%s)", time.Duration(*f.DurationMS)*time.Millisecond)
		}
		fmt.Fprintf(w, "%-8s %-11s %s\n", f.Status, f.Check, detail)
		if f.Output != "" {
			fmt.Fprintln(w, Indent(f.Output, margin+"| "))
		}
		if f.Next != "" {
			fmt.Fprintln(w, margin+"next: "+Line(f.Next))
		}
	}
}
