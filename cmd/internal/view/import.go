package view

import (
	"fmt"
	"io"
	"strings"

	"sdj/events"
)

// ImportReport is what an import did, or would do.
type ImportReport struct {
	events.Imported
	Format string   `json:"format"`
	DryRun bool     `json:"dry_run"`
	Notes  []string `json:"notes"`
	// Preview has the tasks that a dry run would add.
	Preview []events.Entry `json:"tasks,omitempty"`
}

// Import sums an import up, after the tasks that a dry run would add.
func Import(w io.Writer, r ImportReport) {
	width := 0
	for _, t := range r.Preview {
		width = max(width, len(t.ID))
	}
	for _, t := range r.Preview {
		fmt.Fprintf(w, "%-*s  %-9s  %s%s\n", width, t.ID, t.State, Clip(t.Title, 72), previewRemarks(t))
	}
	verb := "imported"
	if r.DryRun {
		verb = "would import"
	}
	fmt.Fprint(w, verb, " ", Count(len(r.Added), "task"))
	if len(r.Present) > 0 {
		fmt.Fprintf(w, ", %d already present", len(r.Present))
	}
	if r.Format != "native" {
		fmt.Fprintf(w, " (read as %s)", r.Format)
	}
	fmt.Fprintln(w)
}

func previewRemarks(t events.Entry) string {
	var remarks []string
	if t.Milestone {
		remarks = append(remarks, "milestone")
	}
	if t.Human {
		remarks = append(remarks, "human")
	}
	if len(t.Needs) > 0 {
		remarks = append(remarks, "needs "+strings.Join(t.Needs, ", "))
	}
	if len(remarks) == 0 {
		return ""
	}
	return "  (" + strings.Join(remarks, "; ") + ")"
}
