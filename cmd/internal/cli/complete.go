package cli

import (
	"errors"

	"sdj/cmd/internal/runner"
	"sdj/events"
)

type completeCmd struct{ Move }

func (*completeCmd) Help() string {
	return `Done means merged: this is refused while the task's branch or worktree has work that its target lacks (GIT-002).

Example:

	git sdj complete api`
}

func (c *completeCmd) Run(app *App) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) {
		stored, err := tx.Append(c.event(events.EventComplete))
		if err != nil {
			return stored, err
		}
		entry, entryErr := tx.Entry(c.ID)
		task, taskErr := tx.Task(c.ID)
		if err := errors.Join(entryErr, taskErr); err != nil {
			return stored, err
		}
		return stored, runner.CheckCompletable(app.repo, app.Project, task, entry.Claim)
	})
}
