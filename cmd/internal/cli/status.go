package cli

import (
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
)

type statusCmd struct{}

func (*statusCmd) Help() string {
	return `Answers "what needs me?": each blocked task with its cause and the command that moves it on, and the tasks that are stuck behind it.

Example:

	git sdj status`
}

func (*statusCmd) Run(app *App) error {
	return query(app, func(s *events.State) (view.Overview, error) {
		return view.Survey(app.Project, s, func(e events.Entry) bool { return runner.Abandoned(app.repo, app.Project, e) }), nil
	}, view.Status)
}
