package cli

import (
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/worktree"
)

type showCmd struct {
	ID string `arg:"" help:"The task."`
}

func (*showCmd) Help() string {
	return `Example:

	git sdj show api --json`
}

func (c *showCmd) Run(app *App) error {
	return query(app, func(s *events.State) (view.Detail, error) {
		detail, err := view.Describe(s, c.ID)
		if err == nil {
			detail.Branch = worktree.Branch(app.Project, detail.ID)
			detail.Worktree = worktree.Dir(app.repo, app.Project, detail.ID)
		}
		return detail, err
	}, view.Show)
}
