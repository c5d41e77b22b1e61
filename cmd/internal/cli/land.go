package cli

import (
	"context"

	"sdj/cmd/internal/runner"
)

type landCmd struct {
	ID string `arg:"" help:"The task."`
	WaitFlags
}

func (*landCmd) Help() string {
	return `Takes what the task's worktree holds, committed or not, through the guards, the checks and the merge queue. Use it after fixing a blocked task by hand.

Example:

	git sdj land api`
}

func (c *landCmd) Run(app *App) error {
	return drive(app, c.options(), func(ctx context.Context, r *runner.Runner) (runner.Summary, error) {
		return r.Land(ctx, c.ID)
	})
}
