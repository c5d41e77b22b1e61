package cli

import (
	"context"

	"sdj/cmd/internal/runner"
)

type approveCmd struct {
	ID string `arg:"" help:"The task."`
	WaitFlags
}

func (*approveCmd) Help() string {
	return `Only a human may approve (SEC-001). The approval holds for the work as it is now: if an agent changes it later, the task waits again.

Example:

	git sdj diff api
	git sdj approve api`
}

func (c *approveCmd) Run(app *App) error {
	if err := app.RequireHuman("approve a task"); err != nil {
		return err
	}
	return drive(app, c.options(), func(ctx context.Context, r *runner.Runner) (runner.Summary, error) {
		return r.Approve(ctx, c.ID)
	})
}
