package cli

import "sdj/events"

type cancelCmd struct{ Move }

func (*cancelCmd) Help() string {
	return `Cancelling is final. A task that needs a cancelled one waits until its needs are edited; a milestone does not.

Example:

	git sdj cancel api --reason "No longer wanted"`
}

func (c *cancelCmd) Run(app *App) error { return withdraw(app, c.event(events.EventCancel)) }
