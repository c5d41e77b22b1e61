package view

import (
	"fmt"
	"io"

	"sdj/events"
)

// Checked writes what a check of the ledger found.
func Checked(w io.Writer, r events.Report) {
	for _, repair := range r.Repairs {
		fmt.Fprintf(w, "repaired %s by %s: %s\n", stamp(repair.Time), Line(repair.By), Line(repair.Reason))
	}
	for _, problem := range r.Problems {
		fmt.Fprintf(w, "%s; a repair would %s it\n", Line(problem.String()), problem.Remedy)
	}
	if len(r.Problems) == 0 {
		sound(w, r)
	}
}

// Repaired writes what a repair did.
func Repaired(w io.Writer, r events.Report) {
	for _, problem := range r.Problems {
		fmt.Fprintf(w, "%s %s\n", problem.Remedy, Line(problem.String()))
	}
	sound(w, r)
}

func sound(w io.Writer, r events.Report) {
	fmt.Fprintf(w, "the ledger is sound: %s, %s\n", Count(r.Tasks, "task"), Count(r.Events, "event"))
}
