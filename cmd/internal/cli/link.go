package cli

import (
	"strings"

	"sdj/events"
)

type linkCmd struct {
	ID  string `arg:"" help:"The task."`
	URL string `arg:"" name:"url" help:"A pull request, a ticket, a design."`
}

func (*linkCmd) Help() string {
	return `Example:

	git sdj link api https://example.com/tickets/12`
}

func (c *linkCmd) Run(app *App) error {
	url := strings.TrimSpace(c.URL)
	return record(app, events.Event{Type: events.EventLink, Task: c.ID, Msg: url, URL: url})
}
