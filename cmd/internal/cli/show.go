package cli

import (
	"sdj/cmd/internal/view"
	"sdj/events"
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
		return view.Describe(app.repo, app.Project, s, c.ID)
	}, view.Show)
}
