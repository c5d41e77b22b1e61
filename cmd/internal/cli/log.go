package cli

import (
	"sdj/cmd/internal/view"
	"sdj/events"
)

type logCmd struct {
	ID *string `arg:"" optional:"" help:"Only this task's events."`
}

func (*logCmd) Help() string {
	return `Events come in the order in which they were written, whatever their times say.

Example:

	git sdj log api`
}

func (c *logCmd) Run(app *App) error {
	return queryList(app, func(s *events.State) ([]events.Event, error) {
		if c.ID == nil {
			return s.EventsAfter(0)
		}
		return s.Events(*c.ID)
	}, view.Log)
}
