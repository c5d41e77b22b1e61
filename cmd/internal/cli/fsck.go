package cli

import (
	"fmt"

	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type fsckCmd struct {
	Repair bool   `help:"Put back what was changed or removed, and void what never was valid. For humans only."`
	Reason string `placeholder:"TEXT" help:"Why, for the repair's record."`
}

func (*fsckCmd) Help() string {
	return `Reads the whole ledger and its history, and names each file that is changed, missing or malformed (STA-001).

Examples:

	git sdj fsck
	git sdj fsck --repair --reason "A script rewrote two events"`
}

func (c *fsckCmd) Run(app *App) error {
	ledger, err := app.Ledger()
	switch {
	case err != nil:
		return err
	case c.Repair:
		return c.repair(app, ledger)
	case c.Reason != "":
		return gitcore.Invalid("--reason belongs to a repair; add --repair")
	}
	report, err := ledger.Check()
	if err != nil {
		return err
	}
	if err := output(app, report, view.Checked); err != nil || len(report.Problems) == 0 {
		return err
	}
	return fmt.Errorf("STA-001: the ledger is damaged in %s; a human can repair it with `git sdj fsck --repair --reason TEXT`",
		view.Count(len(report.Problems), "file"))
}

func (c *fsckCmd) repair(app *App, ledger *events.Ledger) error {
	if err := app.RequireHuman("repair the ledger"); err != nil {
		return err
	}
	by, err := app.Actor()
	if err != nil {
		return err
	}
	report, err := ledger.Repair(by, c.Reason)
	if err != nil {
		return err
	}
	return output(app, report, view.Repaired)
}
