package cli

import "sdj/events"

type releaseCmd struct{ Move }

func (*releaseCmd) Help() string {
	return `Moves a task that is doing or blocked back to todo. Its branch and worktree stay.

Example:

	git sdj release api --reason "Out of time today"`
}

func (c *releaseCmd) Run(app *App) error { return withdraw(app, c.event(events.EventRelease)) }
