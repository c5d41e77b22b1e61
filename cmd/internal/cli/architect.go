package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/cmd/internal/view"
	"sdj/hooks"
)

type architectCmd struct {
	Action string `arg:"" optional:"" enum:"on,off,status" default:"status" help:"on, off or status."`
}

func (*architectCmd) Help() string {
	return `While the spec gate is closed, the guard denies agents' edits of the specifications (scratch/specs/ by default). This opens it for the current worktree, for an hour by default.

Examples:

	git sdj architect on
	git sdj architect off`
}

func (c *architectCmd) Run(app *App) (err error) {
	project := guard().Open(".")
	app.warnOfGuardFiles(project)
	switch c.Action {
	case "on":
		err = project.OpenGate()
	case "off":
		err = project.CloseGate()
	}
	if err != nil {
		return err
	}
	return output(app, project.Gate(), printGate)
}

func printGate(w io.Writer, gate hooks.GateState) {
	paths := view.Line(strings.Join(gate.Paths, ", "))
	switch {
	case gate.Variable != "":
		fmt.Fprintf(w, "on: agents may edit %s while %s is set\n", paths, gate.Variable)
	case gate.Open:
		fmt.Fprintf(w, "on: agents may edit %s until %s\n", paths, gate.Expires.Format(time.RFC3339))
	default:
		fmt.Fprintf(w, "off: agents may not edit %s\n", paths)
	}
}
