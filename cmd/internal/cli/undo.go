package cli

import (
	"strings"

	"sdj/cmd/internal/view"
	"sdj/gitcore"
)

type undoCmd struct {
	ID      string `arg:"" help:"The task."`
	Reason  string `required:"" placeholder:"TEXT" help:"Why. The next agent on the task is told."`
	Cascade bool   `help:"First take back every task that builds on it."`
	WaitFlags
}

func (*undoCmd) Help() string {
	return `Reverts the task's landing with new commits, which are verified like any others, and makes the task todo again. Only a human may (SEC-001).

Example:

	git sdj undo api --reason "It leaks the build path" --cascade`
}

func (c *undoCmd) Run(app *App) error {
	if err := app.RequireHuman("undo a landing"); err != nil {
		return err
	}
	if strings.TrimSpace(c.Reason) == "" {
		return gitcore.Invalid("STA-002: --reason is empty; say why the task is taken back")
	}
	r, err := app.Runner(c.options())
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	undone, err := r.Undo(ctx, c.ID, c.Reason, c.Cascade)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	return output(app, undone, inProject(app, view.Undone))
}
