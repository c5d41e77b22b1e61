package cli

import "sdj/events"

type unblockCmd struct{ Move }

func (*unblockCmd) Help() string {
	return `Moves a blocked task back to doing, for work by hand. To have an agent go on with it, use resume.

Example:

	git sdj unblock api --reason "The key has arrived"`
}

func (c *unblockCmd) Run(app *App) error { return record(app, c.event(events.EventUnblock)) }
