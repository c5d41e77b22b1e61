package cli

import "sdj/events"

type unblockCmd struct{ Move }

func (*unblockCmd) Help() string {
	return `Moves a blocked task back to doing, for work by hand. To have an agent go on with it, use resume.

Example:

	git sdj unblock api --reason "The key has arrived"`
}

func (c *unblockCmd) Run(app *App) error {
	if err := record(app, c.event(events.EventUnblock)); err != nil {
		return err
	}
	if !app.JSON {
		app.Warn("the task is yours now, and no run takes it up; to hand it to an agent, run `git sdj resume %s`", c.ID)
	}
	return nil
}
