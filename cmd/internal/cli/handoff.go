package cli

import "sdj/cmd/internal/view"

type handoffCmd struct {
	ID    string `arg:"" help:"The task."`
	Apply bool   `help:"Allow the change as it is now, and send it through the merge queue."`
	WaitFlags
}

func (*handoffCmd) Help() string {
	return `Protected files decide what runs with your rights, so only a human may let an agent's change to them through (SEC-002). Read the change, apply it, and then finish the task with land or resume.

Example:

	git sdj handoff deps
	git sdj handoff deps --apply
	git sdj land deps`
}

func (c *handoffCmd) Run(app *App) error {
	if c.Apply {
		if err := app.RequirePerson("apply a hand-off"); err != nil {
			return err
		}
	}
	r, err := app.Runner(c.options())
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	handoff, err := r.Handoff(ctx, c.ID, c.Apply)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	handoff.Patch = app.Masker().Mask(handoff.Patch)
	if err := output(app, handoff, inProject(app, view.Handoff)); err != nil || handoff.NotAlone == "" {
		return err
	}
	return errTasksBlocked
}
