package view

import (
	"fmt"
	"io"
	"strings"

	"sdj/events"
)

// Sync is the outcome of an exchange with a remote.
type Sync struct {
	events.SyncReport
	// OtherProjects is what the remote has instead, when neither side has this project.
	OtherProjects []string `json:"other_projects,omitempty"`
}

// Synced writes what an exchange with a remote did.
func Synced(w io.Writer, s Sync) {
	Replayed(w, s.SyncReport)
	did := "up to date with"
	switch {
	case s.Tip == "":
		fmt.Fprintf(w, "this project has no ledger yet, here or on %s\n", Line(s.Remote))
		if len(s.OtherProjects) > 0 {
			fmt.Fprintf(w, "%s has other projects: %s; bring one with `git sdj sync %[1]s --project %[3]s`\n",
				Line(s.Remote), strings.Join(s.OtherProjects, ", "), s.OtherProjects[0])
		}
		return
	case s.Received && s.Sent:
		did = "exchanged changes with"
	case s.Received:
		did = "received changes from"
	case s.Sent:
		did = "sent changes to"
	}
	fmt.Fprintf(w, "%s %s: now %s, %s\n", did, Line(s.Remote), Count(s.Tasks, "task"), Count(s.Events, "event"))
}

// Replayed writes what became of local changes that went on top of a remote's, if any did.
func Replayed(w io.Writer, r events.SyncReport) {
	for _, rename := range r.Renamed {
		fmt.Fprintf(w, "%s: %s has another task with this id, so yours is now %s\n", rename.From, Line(r.Remote), rename.To)
	}
	for _, c := range r.Conflicts {
		fmt.Fprintf(w, "%s: your %s is kept as a note, because %s\n", c.Task, c.Change, Line(c.Why))
	}
	if r.Kept != "" {
		fmt.Fprintf(w, "replayed local changes; the ledger as it was is at %s\n", r.Kept)
	}
}
