package cli

import (
	"sdj/cmd/internal/view"
	"sdj/events"
)

type statusCmd struct{}

func (*statusCmd) Help() string {
	return `Counts the tasks by state, and names those that are being worked on or blocked.

Example:

	git sdj status --json`
}

func (*statusCmd) Run(app *App) error {
	const shown = 20
	return query(app, func(s *events.State) (view.Overview, error) {
		return view.Overview{
			Project: app.Project, Summary: s.Summary(),
			Doing: s.First(shown, events.Doing), Blocked: s.First(shown, events.Blocked),
		}, nil
	}, view.Status)
}
