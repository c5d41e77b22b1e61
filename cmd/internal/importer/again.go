package importer

import (
	"fmt"
	"slices"
	"strings"

	"sdj/events"
)

// Against returns the drafts and notes for a ledger that holds the given tasks.
func (r Result) Against(ledger []events.Entry) ([]events.Draft, []string) {
	byID := make(map[string]*events.Entry, len(ledger))
	for i := range ledger {
		byID[strings.ToLower(ledger[i].ID)] = &ledger[i]
	}
	drafts, notes := slices.Clone(r.Drafts), slices.Clone(r.Notes)
	for i, d := range drafts {
		local := byID[strings.ToLower(d.ID)]
		if local == nil {
			continue
		}
		if r.Format != formatNative {
			drafts[i].ID = local.ID // Backlog.md changes an id's letter case when it saves a task
		}
		if d.State.Finished() && !local.State.Finished() {
			notes = append(notes, fmt.Sprintf("%s: %s in the source, but stays %s here", local.ID, d.State, local.State))
		}
	}
	return drafts, notes
}
