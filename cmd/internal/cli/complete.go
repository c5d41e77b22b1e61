package cli

import (
	"sdj/cmd/internal/change"
	"sdj/events"
)

type completeCmd struct{ Move }

func (*completeCmd) Help() string {
	return `Done means merged: this is refused while the task's branch has commits that its target lacks (GIT-002).

Example:

	git sdj complete api`
}

func (c *completeCmd) Run(app *App) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) {
		stored, err := tx.Append(c.event(events.EventComplete))
		if err != nil {
			return stored, err
		}
		task, err := tx.Entry(c.ID)
		if err != nil {
			return stored, err
		}
		return stored, change.RequireMerged(app.repo, app.Project, task)
	})
}
