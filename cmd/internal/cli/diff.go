package cli

import (
	"io"

	"sdj/cmd/internal/change"
	"sdj/cmd/internal/view"
)

type diffCmd struct {
	ID string `arg:"" help:"The task."`
}

func (*diffCmd) Help() string {
	return `For a done task this is what its merge brought to the target. For any other it is what its worktree holds now, new files included.

Example:

	git sdj diff api`
}

func (c *diffCmd) Run(app *App) error {
	entry, err := app.Entry(c.ID)
	if err != nil {
		return err
	}
	diff, err := app.changes().Diff(entry)
	if err != nil {
		return err
	}
	if !diff.Found && !app.JSON {
		app.Warn("%s has no change to show: it is %s, without a branch or a merge", entry.ID, entry.State)
	}
	return output(app, diff, func(w io.Writer, d change.Diff) { view.Patch(w, d.Patch) })
}

func (a *App) changes() change.Reader {
	target, _, _ := a.Target() // only a branch without a claim needs one
	return change.Reader{Repo: a.repo, Project: a.Project, Target: target, Mask: a.Masker().Mask}
}
