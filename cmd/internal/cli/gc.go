package cli

import (
	"errors"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
)

type gcCmd struct {
	DryRun bool `help:"Say what would go, and remove nothing."`
}

func (*gcCmd) Help() string {
	return `Removes spare worktrees, and the worktrees and branches of tasks that are not under way and hold nothing unlanded, in every project. Then it packs the ledgers. It names what it kept, and is safe during a run.

Examples:

	git sdj gc --dry-run
	git sdj gc`
}

func (c *gcCmd) Run(app *App) error {
	if err := refuseInAgentRun(); err != nil && !c.DryRun {
		return err
	}
	if err := app.leaveTaskWorktree(); err != nil {
		return err
	}
	repo, err := app.Repo()
	if err != nil {
		return err
	}
	target, _, _ := app.Target() // without one, branches that no claim speaks for are kept
	collected, err := runner.Collect(repo, target, c.DryRun)
	if collected == nil {
		return err
	}
	return errors.Join(output(app, collected, view.Collected), err)
}
