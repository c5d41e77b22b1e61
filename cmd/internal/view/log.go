package view

import (
	"fmt"
	"io"

	"sdj/events"
	"sdj/gitcore"
)

// Log writes one line for each event.
func Log(w io.Writer, log []events.Event) {
	width := 0
	for _, e := range log {
		width = max(width, len(e.Task))
	}
	for _, e := range log {
		fmt.Fprintf(w, "%s  %-8s  %-*s  %s%s\n", stamp(e.Time), e.Type, width, Line(e.Task), Line(e.By), particulars(e))
	}
}

// Recorded confirms an event that a command has just written.
func Recorded(w io.Writer, e events.Event) {
	fmt.Fprintf(w, "%s: %s by %s\n", e.Task, e.Type, Line(e.By))
}

func particulars(e events.Event) string {
	text := ""
	switch {
	case e.Block != nil:
		text = "  " + blockLine(*e.Block)
		if e.Msg == e.Block.Detail {
			return text
		}
	case e.Target != "":
		text = "  onto " + Line(e.Target)
	case e.MergeCommit != "":
		text = "  merged as " + Line(gitcore.OID(e.MergeCommit).Short())
	case e.Imported:
		text = "  imported"
	}
	if e.Msg != "" {
		text += "  " + Line(Uncoloured(e.Msg))
	}
	return text
}
