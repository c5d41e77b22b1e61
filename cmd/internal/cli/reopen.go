package cli

import (
	"sdj/events"
	"sdj/gitcore"
)

type reopenCmd struct {
	ID     string `arg:"" help:"The task."`
	Reason string `placeholder:"TEXT" help:"Why it is not done after all. Required."`
}

func (*reopenCmd) Help() string {
	return `Only a human reopens, and only while no task downstream is doing, blocked or done (STA-002). What was merged stays merged; use undo to take it back as well.

Example:

	git sdj reopen api --reason "It returns 500 without a database"`
}

func (c *reopenCmd) Run(app *App) error {
	if err := app.RequireHuman("reopen a task (STA-002)"); err != nil {
		return err
	}
	var was events.Entry
	err := recordWith(app, func(tx *events.Tx) (_ events.Event, err error) {
		if was, err = tx.Entry(c.ID); err != nil {
			return events.Event{}, err
		}
		return tx.Append(events.Event{Type: events.EventReopen, Task: c.ID, Msg: c.Reason})
	})
	if err == nil && was.MergeCommit != "" {
		app.Warn("what %s landed stays on %s; `git sdj run %[1]s` builds on it, and `git revert -m 1 %[3]s` takes it out",
			was.ID, was.Claim.Target, gitcore.OID(was.MergeCommit).Short())
	}
	return err
}
