package cli

import (
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type listCmd struct {
	State []string `placeholder:"STATE" help:"Only tasks that are todo, doing, blocked, done or cancelled."`
}

func (*listCmd) Help() string {
	return `Tasks come in the order in which they were added.

Example:

	git sdj list --state doing,blocked`
}

func (c *listCmd) Run(app *App) (err error) {
	states := make([]events.Status, len(c.State))
	for i, word := range c.State {
		if states[i], err = textfile.OneOf(strings.TrimSpace(word), events.Statuses()...); err != nil {
			return gitcore.Invalid("--state: %w", err)
		}
	}
	return queryList(app, func(s *events.State) ([]events.Entry, error) { return s.Entries(states...), nil }, view.Tasks)
}
