package cli

import (
	"strings"

	"sdj/events"
)

type noteCmd struct {
	ID   string   `arg:"" help:"The task."`
	Text []string `arg:"" help:"The note."`
}

func (*noteCmd) Help() string {
	return `A note changes neither the state nor the owner.

Example:

	git sdj note api "Keep the old route until March"`
}

func (c *noteCmd) Run(app *App) error {
	return record(app, events.Event{Type: events.EventNote, Task: c.ID, Msg: strings.Join(c.Text, " ")})
}
