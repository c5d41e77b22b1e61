package cli

import (
	"context"

	"sdj/cmd/internal/runner"
)

type resumeCmd struct {
	ID   string `arg:"" help:"The task."`
	Note string `placeholder:"TEXT" help:"Something to tell the agent."`
	AgentFlags
}

func (*resumeCmd) Help() string {
	return `Unblocks the task, merges the target into its kept worktree, and starts an agent there with the reason for the block. A conflict is handed to the agent.

Example:

	git sdj resume api --note "Use the existing retry helper"`
}

func (c *resumeCmd) Run(app *App) error {
	return drive(app, c.options(), func(ctx context.Context, r *runner.Runner) (runner.Summary, error) {
		return r.Resume(ctx, c.ID, c.Note)
	})
}
