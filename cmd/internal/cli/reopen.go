package cli

import "sdj/events"

type reopenCmd struct {
	ID     string `arg:"" help:"The task."`
	Reason string `placeholder:"TEXT" help:"Why it is not done after all. Required."`
}

func (*reopenCmd) Help() string {
	return `Only a human reopens, and only while no task downstream is doing, blocked or done (STA-002). What was merged stays merged.

Example:

	git sdj reopen api --reason "It returns 500 without a database"`
}

func (c *reopenCmd) Run(app *App) error {
	if err := app.RequireHuman("reopen a task (STA-002)"); err != nil {
		return err
	}
	return record(app, events.Event{Type: events.EventReopen, Task: c.ID, Msg: c.Reason})
}
