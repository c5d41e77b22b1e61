package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/cmd/internal/view"
	"sdj/hooks"
)

type sessionsCmd struct{}

func (*sessionsCmd) Help() string {
	return `Lists the agent conversations that have started sub-agents in this worktree: active, dead (the process is gone) or stale (silent for two hours). Dead and stale ones are shown once, with the work that they left unfinished, and then forgotten.

Examples:

	git sdj sessions
	git sdj sessions --json`
}

func (*sessionsCmd) Run(app *App) error {
	project := guard().Open(".")
	sessions, err := project.SweepSessions()
	err = errors.Join(outputList(app, sessions, printSessions), err)
	if owed := project.OwedRecords(); owed != nil {
		app.Warn("HOOK-004: not updated since an orchestrator finished: %s", strings.Join(owed, ", "))
	}
	return err
}

func printSessions(w io.Writer, sessions []hooks.Session) {
	if len(sessions) == 0 {
		fmt.Fprintln(w, "No sessions.")
	}
	for _, s := range sessions {
		note, label := "", "running"
		if s.State != hooks.Active {
			note, label = "; removed", "unfinished"
		}
		fmt.Fprintf(w, "%-8d %-6s  last seen %s%s\n", s.PID, s.State, s.LastSeen.Format(time.RFC3339), note)
		for _, work := range s.Unfinished {
			fmt.Fprintf(w, "  %s: %s\n", label, view.Line(work))
		}
	}
}
