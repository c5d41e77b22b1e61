package cli

import (
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type readyCmd struct {
	Limit int `placeholder:"N" help:"List at most this many. Default: all."`
}

func (*readyCmd) Help() string {
	return `Tasks on the critical path come first, then lower priority numbers, then older tasks.

Example:

	git sdj ready --limit 5 --json`
}

func (c *readyCmd) Run(app *App) error {
	if c.Limit < 0 {
		return gitcore.Invalid("--limit %d is negative; give a number from 1, or leave it out for all", c.Limit)
	}
	return queryList(app, func(s *events.State) ([]events.Entry, error) { return s.Ready(c.Limit), nil }, view.Tasks)
}
